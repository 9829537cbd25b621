//! The work of bench/scan.cpp, done with the crate linux-perf-data, which gives records in time order.

use std::{env, error::Error, fs::File, io::BufReader};

use linux_perf_data::linux_perf_event_reader::{EventRecord, RecordType};
use linux_perf_data::{PerfFileReader, PerfFileRecord};

/// The default of 8 KiB would spend the peer's time on system calls.
const BUFFER_SIZE: usize = 256 << 10;

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: rust-peer FILE")?;
    let input = BufReader::with_capacity(BUFFER_SIZE, File::open(path)?);
    let PerfFileReader {
        mut perf_file,
        mut record_iter,
    } = PerfFileReader::parse_file(input)?;

    let (mut samples, mut ips, mut callchains) = (0u64, 0u64, 0u64);
    while let Some(record) = record_iter.next_record(&mut perf_file)? {
        let PerfFileRecord::EventRecord { record, .. } = record else {
            continue;
        };
        if record.record_type != RecordType::SAMPLE {
            continue;
        }
        let EventRecord::Sample(sample) = record.parse()? else {
            continue;
        };
        samples += 1;
        ips = ips.wrapping_add(sample.ip.unwrap_or(0));
        if let Some(callchain) = sample.callchain {
            for index in 0..callchain.len() {
                callchains = callchains.wrapping_add(callchain.get(index).unwrap_or(0));
            }
        }
    }
    println!("samples {samples} ips {ips} callchains {callchains}");
    Ok(())
}
