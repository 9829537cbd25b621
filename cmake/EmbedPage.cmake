# Joins the files of the flame graph's page, and writes them as C++: cmake -DPAGE=DIR -DOUTPUT=FILE -P EmbedPage.cmake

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

file(READ "${PAGE}/page.html" page)
file(READ "${PAGE}/page.css" style)
file(GLOB scripts "${PAGE}/*.js")
foreach(path IN LISTS scripts)
  file(READ "${path}" text)
  string(APPEND script "${text}\n")
endforeach()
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
