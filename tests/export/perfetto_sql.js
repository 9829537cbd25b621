// node perfetto_sql.js TRACE SQL...: loads a trace into Perfetto's own engine, and prints a line for each query. The
// line has the query's rows apart by `;`, and their cells apart by `,`. scripts/setup-perfetto fetches the engine.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const vm = require('node:vm');

const { PERFMILL_CACHE, XDG_CACHE_HOME } = process.env;
const cache = PERFMILL_CACHE || path.join(XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'perfmill');
const engine = path.join(cache, 'perfetto-v52.0');

// From Perfetto's trace_processor.proto.
const METHOD = { append: 1, finalize: 2, query: 3 };
const RPC = { request: 2, fatalError: 5, appendData: 101, queryArgs: 103, appended: 201, result: 203, finalized: 212 };
const RESULT = { columnName: 1, error: 2, batch: 3 };
const BATCH = { types: 1, integers: 2, doubles: 3, strings: 5 };
const CELL = { integer: 2n, double: 3n, string: 4n };

/** @type {(value: number) => number[]} */
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

/** @type {(field: number, bytes: Buffer) => Buffer} */
const delimited = (field, bytes) => Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);

/** @type {(bytes: Buffer, cursor: {at: number}) => bigint} */
function readVarint(bytes, cursor) {
  const byte = bytes[cursor.at++];
  return BigInt(byte & 127) | (byte < 128 ? 0n : readVarint(bytes, cursor) << 7n);
}

/**
 * The values of a length-delimited field, in a message that has only such fields and varints.
 * @type {(message: Buffer, field: number) => Buffer[]}
 */
function valuesOf(message, field) {
  const values = [];
  for (const cursor = { at: 0 }; cursor.at < message.length; ) {
    const tag = Number(readVarint(message, cursor));
    const size = Number(readVarint(message, cursor));
    if (tag % 8 !== 2) continue;
    if (tag >> 3 === field) values.push(message.subarray(cursor.at, cursor.at + size));
    cursor.at += size;
  }
  return values;
}

/** @type {(batch: Buffer) => string[]} */
function cellsOf(batch) {
  const [types, integers, doubles, text] = Object.values(BATCH).map((field) => Buffer.concat(valuesOf(batch, field)));
  const strings = text.toString().split('\0');
  const next = { at: 0, double: 0, string: 0 };
  return Array.from(types, BigInt).map((type) => {
    if (type === CELL.integer) return String(BigInt.asIntN(64, readVarint(integers, next)));
    if (type === CELL.double) return String(doubles.readDoubleLE(8 * next.double++));
    return type === CELL.string ? strings[next.string++] : 'NULL';
  });
}

/**
 * The engine is built for a web worker, so it gets what it needs of one.
 * @returns {Promise<(method: number, field: number, argument: Buffer) => Buffer[]>}
 */
async function startEngine() {
  class FileRequest {
    /** @type {(method: string, url: string) => void} */
    open(method, url) {
      this.response = fs.readFileSync(path.join(engine, path.basename(url)));
    }
    send() {}
  }
  const self = { location: { href: 'file:///' }, onmessage: (/** @type {object} */ event) => {} };
  Object.assign(globalThis, { self, WorkerGlobalScope: Object, XMLHttpRequest: FileRequest });
  const loader = fs.readFileSync(path.join(engine, 'engine_bundle.js'), 'utf8');
  vm.runInThisContext(`(function (process) {${loader}\n})`)();

  /** @type {Uint8Array[]} */
  const replies = [];
  const port = { postMessage: (/** @type {Uint8Array} */ bytes) => replies.push(bytes), onmessage: self.onmessage };
  self.onmessage({ data: port });
  await new Promise(setImmediate);
  return (method, field, argument) => {
    const request = Buffer.concat([Buffer.from([RPC.request * 8, method]), delimited(field, argument)]);
    port.onmessage({ data: delimited(1, request) });
    return valuesOf(Buffer.concat(replies.splice(0)), 1);
  };
}

/** @type {(messages: Buffer[], field: number) => void} */
function throwError(messages, field) {
  const error = Buffer.concat(messages.flatMap((message) => valuesOf(message, field)));
  if (error.length > 0) throw new Error(error.toString());
}

/** @type {(trace: string, queries: string[]) => Promise<void>} */
async function main(trace, queries) {
  const call = await startEngine();
  /** @type {(method: number, field: number, argument: Buffer, answer: number) => Buffer[]} */
  const ask = (method, field, argument, answer) => {
    const replies = call(method, field, argument);
    throwError(replies, RPC.fatalError);
    return replies.flatMap((reply) => valuesOf(reply, answer));
  };
  throwError(ask(METHOD.append, RPC.appendData, fs.readFileSync(trace), RPC.appended), 2);
  throwError(ask(METHOD.finalize, RPC.appendData, Buffer.alloc(0), RPC.finalized), 1);
  for (const sql of queries) {
    const results = ask(METHOD.query, RPC.queryArgs, delimited(1, Buffer.from(sql)), RPC.result);
    throwError(results, RESULT.error);
    const width = valuesOf(results[0], RESULT.columnName).length;
    const cells = results.flatMap((result) => valuesOf(result, RESULT.batch)).flatMap(cellsOf);
    const rows = [];
    while (cells.length > 0) rows.push(cells.splice(0, width).join(','));
    console.log(rows.join(';').replaceAll('\n', '|'));
  }
}

main(process.argv[2], process.argv.slice(3));
