#pragma once

#include <string>
#include <string_view>

#include "perfmill/output.hpp"

namespace perfmill::exporting::flame {

/// The files of web/, joined by cmake/EmbedPage.cmake.
std::string_view page_template();

/// Deflated, and in Base64. Nothing from a recording is in the page in any other form, so none of it can be markup.
std::string packed(std::string_view bytes);

/// `data` takes the place of the template's mark.
void write_page(std::string_view data, const Output& output);

}  // namespace perfmill::exporting::flame
