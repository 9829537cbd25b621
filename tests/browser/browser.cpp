#include "browser/browser.hpp"

#include <stdexcept>

namespace perfmill::test {
namespace {

using nlohmann::json;

std::string find(const std::string& selector) { return "document.querySelector(" + json(selector).dump() + ")"; }

/// Declares `element`, its `box`, and `x` and `y` within that.
std::string locate(const std::string& selector, Browser::Spot spot) {
  return "const element = " + find(selector) + "; element.scrollIntoView({block: 'nearest'});" +
         "const box = element.getBoundingClientRect(), x = box.width * " + std::to_string(spot.across) +
         ", y = (box.height + " + std::to_string(spot.down) + ") % box.height;";
}

}  // namespace

Browser::Browser(Engine engine)
    : driver_(engine == Engine::chromium ? drive_chromium(directory_) : drive_firefox(directory_)) {
  resize(1200, 1200);
}

void Browser::settle() { evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"); }

void Browser::open(const std::string& html) {
  directory_.write("page.html", html);
  load("");
}

void Browser::load(const std::string& fragment) {
  driver_->navigate("about:blank");  // Another fragment alone would not load the page again.
  driver_->navigate("file://" + directory_ / "page.html" + fragment);
  while (evaluate("document.body.classList.contains('ready')") != true) {
    if (const std::vector<std::string> all = complaints(); !all.empty()) throw std::runtime_error(all.front());
    settle();
  }
  if (const std::string failure = text("#failure"); !failure.empty()) throw std::runtime_error(failure);
}

void Browser::resize(int width, int height) {
  driver_->resize(width, height);
  settle();
}

void Browser::prefer_dark() {
  driver_->prefer_dark();
  settle();
}

void Browser::mouse(const std::string& selector, Spot spot, Driver::Button button) {
  const json place = evaluate(locate(selector, spot) + "[box.left + x, box.top + y]");
  driver_->mouse(place[0], place[1], button);
}

void Browser::hover(const std::string& selector, Spot spot) { mouse(selector, spot, Driver::Button::up); }

void Browser::click(const std::string& selector, Spot spot) { drag(selector, spot, spot); }

void Browser::drag(const std::string& selector, Spot from, Spot to) {
  mouse(selector, from, Driver::Button::press);
  mouse(selector, to, Driver::Button::held);
  mouse(selector, to, Driver::Button::release);
}

void Browser::press(const std::vector<std::string>& keys) {
  for (const std::string& stroke : keys) {
    const bool has_shift = stroke.starts_with("Shift+");
    driver_->press(has_shift ? stroke.substr(6) : stroke, has_shift);
  }
}

void Browser::choose(const std::string& selector, const std::string& label) {
  const json steps = evaluate("const list = " + find(selector) + "; list.focus(); [...list.options].find(" +
                              "option => option.text === " + json(label).dump() + ").index - list.selectedIndex");
  press(std::vector<std::string>(std::abs(steps.get<int>()), steps > 0 ? "ArrowDown" : "ArrowUp"));
}

std::string Browser::text(const std::string& selector) { return evaluate(find(selector) + ".textContent"); }

std::vector<std::string> Browser::texts(const std::string& selector) {
  return evaluate("[...document.querySelectorAll(" + json(selector).dump() + ")].map(element => element.cells ? " +
                  "[...element.cells].map(cell => cell.textContent).join('|') : element.textContent)");
}

std::vector<int> Browser::colour(const std::string& selector, Spot spot) {
  return evaluate(locate(selector, spot) + "[...element.getContext('2d').getImageData(x, y, 1, 1).data.slice(0, 3)]");
}

}  // namespace perfmill::test
