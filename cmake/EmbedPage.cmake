# Joins the files of the flame graph's page, and writes them as C++: cmake -DPAGE=DIR -DOUTPUT=FILE -P EmbedPage.cmake

cmake_policy(VERSION 3.22)

# As a Content-Security-Policy wants it: SHA-256 in Base64.
function(policy_hash result text)
  set(digits "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  string(REGEX MATCHALL "..." pairs "${hex}00")
  foreach(pair IN LISTS pairs)
    foreach(shift 6 0)
      math(EXPR index "(0x${pair} >> ${shift}) & 63")
      string(SUBSTRING "${digits}" ${index} 1 digit)
      string(APPEND base64 "${digit}")
    endforeach()
  endforeach()
  string(SUBSTRING "${base64}" 0 43 base64)
  set(${result} "sha256-${base64}=" PARENT_SCOPE)
endfunction()

# Appends an ES module to `script`, after those that it imports. The page is one file, so each module becomes a function
# that returns its exports. That serves `import { a, b } from "./name.js"`, and `export` before a declaration.
function(append_module name importers)
  string(FIND "${script}" "const ${name}$module =" known)
  list(FIND importers "${name}" cycle)
  if(NOT known EQUAL -1)
    return()
  elseif(NOT cycle EQUAL -1)
    message(FATAL_ERROR "The page's modules import each other: ${importers};${name}")
  endif()
  file(READ "${PAGE}/modules/${name}.js" text)
  set(import "\nimport ({[^}]*}) from \"\\./([a-z]+)\\.js\"")
  set(export "\nexport (async function|function|class|const) ([A-Za-z0-9_]+)")
  string(REGEX MATCHALL "${import}" imports "${text}")
  foreach(statement IN LISTS imports)
    string(REGEX REPLACE "${import}" "\\2" imported "${statement}")
    append_module(${imported} "${importers};${name}")
  endforeach()
  string(REGEX MATCHALL "${export}" exports "${text}")
  list(TRANSFORM exports REPLACE "${export}" "\\2")
  list(JOIN exports ", " exports)
  string(REGEX REPLACE "${import}" "\nconst \\1 = \\2$module" text "${text}")
  string(REGEX REPLACE "${export}" "\n\\1 \\2" text "${text}")
  if(text MATCHES "\n((import|export) [^\n]*)")
    message(FATAL_ERROR "modules/${name}.js: this form cannot be joined: ${CMAKE_MATCH_1}")
  endif()
  set(script "${script}const ${name}$module = (() => {\n\"use strict\";\n${text}return { ${exports} };\n})();\n" PARENT_SCOPE)
endfunction()

file(READ "${PAGE}/page.html" page)
file(READ "${PAGE}/page.css" style)
file(GLOB scripts "${PAGE}/*.js")
foreach(path IN LISTS scripts)
  file(READ "${path}" text)
  string(APPEND script "${text}\n")
endforeach()
append_module(main "")
policy_hash(style_hash "${style}")
policy_hash(script_hash "${script}")
foreach(part style_hash script_hash style script)
  string(REPLACE "{{${part}}}" "${${part}}" page "${page}")
endforeach()

# Compilers need not take a string literal of this length.
string(HEX "${page}" hex)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
file(WRITE "${OUTPUT}" "#include \"export/flamegraph/page.hpp\"

std::string_view perfmill::exporting::flame::page_template() {
  static const char page[] = {${bytes}};
  return {page, sizeof page};
}
")
