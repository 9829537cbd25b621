#pragma once

#include <sys/types.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace perfmill::test {

/// A headless Chromium with one tab, driven over its DevTools pipe. It is `chromium` in PATH, or $PERFMILL_CHROMIUM.
/// Elements are named by CSS selectors. All input goes the way that a user's does.
class Browser {
 public:
  /// Within an element: a part of its width, and pixels from its top or, if negative, from its bottom.
  struct Spot {
    double across = 0.5;
    double down = 8;
  };

  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// Waits until the page's body has the class `ready`.
  void open(const std::string& html);
  void resize(int width, int height);
  void prefer_dark();

  void hover(const std::string& selector, Spot spot);
  void click(const std::string& selector, Spot spot = {0.5, 8});
  void drag(const std::string& selector, Spot from, Spot to);
  /// By their DOM names, such as `ArrowUp`, `Shift+ArrowLeft` or `i`.
  void press(const std::vector<std::string>& keys);
  void type(const std::string& text);
  /// Moves a `select` to an option with the arrow keys.
  void choose(const std::string& selector, const std::string& label);

  nlohmann::json evaluate(const std::string& expression);
  std::string text(const std::string& selector);
  /// Of all matching elements. A table row's cells have `|` between them.
  std::vector<std::string> texts(const std::string& selector);
  /// Red, green and blue in a canvas.
  std::vector<int> colour(const std::string& selector, Spot spot);

  /// The pages' exceptions, breaches of their policy, and requests for anything but themselves.
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());
  nlohmann::json receive();
  void notice(const nlohmann::json& event);
  void mouse(const std::string& type, const std::string& selector, Spot spot, bool is_held);
  void settle();
  void stop() const;

  TempDir directory_;
  pid_t pid_ = -1;
  int socket_ = -1;
  std::string unread_;
  std::string session_;
  int calls_ = 0;
  bool is_loaded_ = false;
  std::vector<std::string> complaints_;
};

}  // namespace perfmill::test
