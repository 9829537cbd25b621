#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace perfmill {

/// What came of OpenOptions::like and OpenOptions::tracefs.
struct Borrowing {
  enum class Item : std::uint8_t { name, format };

  /// One thing that was borrowed.
  struct Loan {
    std::size_t event = 0;  ///< An index into Recording::events().
    Item item = Item::name;
  };
  /// The recording or tracefs that it came from.
  struct Lender {
    std::string path;
    std::vector<Loan> loans;
    /// What it was seen to share with the recording, such as `kernel build id`. Empty if nothing could be compared.
    std::vector<std::string> agrees_in;
  };
  /// One thing that is still missing.
  struct Lack {
    std::size_t event = 0;
    Item item = Item::name;
    std::string reason;  ///< As a clause.
  };

  std::vector<Lender> lenders;
  std::vector<Lack> missing;
  std::uint64_t payloads_checked = 0;  ///< Against the borrowed formats.
  std::uint64_t payloads_unfit = 0;    ///< Those that do not fit, so few that they count as damaged.
};

}  // namespace perfmill
