#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "browser/driver.hpp"

namespace perfmill::test {

/// A headless browser with one tab: `chromium` or `firefox-esr` in PATH, or $PERFMILL_CHROMIUM or $PERFMILL_FIREFOX.
/// Elements are named by CSS selectors. All input goes the way that a user's does.
class Browser {
 public:
  /// Within an element: a part of its width, and pixels from its top or, if negative, from its bottom.
  struct Spot {
    double across = 0.5;
    double down = 8;
  };

  enum class Engine : std::uint8_t { chromium, firefox };

  explicit Browser(Engine engine = Engine::chromium);

  /// Waits until the page's body has the class `ready`.
  void open(const std::string& html);
  /// Opens that page afresh, with a fragment such as `#a=1`.
  void load(const std::string& fragment);
  void resize(int width, int height);
  void prefer_dark();

  void hover(const std::string& selector, Spot spot);
  void click(const std::string& selector, Spot spot = {0.5, 8});
  void drag(const std::string& selector, Spot from, Spot to);
  /// By their DOM names, such as `ArrowUp`, `Shift+ArrowLeft` or `i`.
  void press(const std::vector<std::string>& keys);
  void type(const std::string& text) { driver_->type(text); }
  /// Moves a `select` to an option with the arrow keys.
  void choose(const std::string& selector, const std::string& label);

  /// In Firefox, the statements see the document but none of the names in the page's scripts.
  nlohmann::json evaluate(const std::string& statements) { return driver_->evaluate(statements); }
  std::string text(const std::string& selector);
  /// Of all matching elements. A table row's cells have `|` between them.
  std::vector<std::string> texts(const std::string& selector);
  /// Red, green and blue in a canvas.
  std::vector<int> colour(const std::string& selector, Spot spot);

  /// The pages' exceptions, breaches of their policy, and requests for anything but themselves.
  std::vector<std::string> complaints() { return driver_->complaints(); }

 private:
  void mouse(const std::string& selector, Spot spot, Driver::Button button);
  void settle();

  TempDir directory_;
  std::unique_ptr<Driver> driver_;
};

}  // namespace perfmill::test
