#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>
#include <optional>
#include <stdexcept>

#include "browser/driver.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;

/// Over the DevTools pipe: Chromium reads commands from descriptor 3, and answers on 4.
class Chromium final : public Driver {
 public:
  explicit Chromium(const TempDir& folder) : page_("file://" + folder / "page.html") {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw std::runtime_error("socketpair");
    socket_ = ends[0];
    std::vector<std::string> words{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--host-resolver-rules=MAP * ~NOTFOUND",
                                   "--log-level=3",
                                   "--remote-debugging-pipe",
                                   "--user-data-dir=" + folder / "profile"};
    if (::geteuid() == 0) words.emplace_back("--no-sandbox");  // As root, it does not start with one.
    process_.emplace(words, "PERFMILL_CHROMIUM", ends[1]);
    ::close(ends[1]);
    const json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
    for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
  }
  Chromium(const Chromium&) = delete;
  Chromium& operator=(const Chromium&) = delete;
  ~Chromium() override {
    ::close(socket_);  // It then ends, and tidies up as it would not for a signal.
    if (process_) process_->await_end();
  }

  void navigate(const std::string& url) override {
    is_loaded_ = false;
    call("Page.navigate", {{"url", url}});
    while (!is_loaded_) receive();
  }

  json evaluate(const std::string& statements) override {
    const json parameters{{"expression", "{" + statements + "}"}, {"returnByValue", true}, {"awaitPromise", true}};
    return call("Runtime.evaluate", parameters)["result"]["value"];
  }

  void resize(int width, int height) override {
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  }

  void prefer_dark() override {
    call("Emulation.setEmulatedMedia", {{"features", {{{"name", "prefers-color-scheme"}, {"value", "dark"}}}}});
  }

  void mouse(double x, double y, Button button) override {
    const char* const type = button == Button::press     ? "mousePressed"
                             : button == Button::release ? "mouseReleased"
                                                         : "mouseMoved";
    json event{
        {"type", type}, {"x", x}, {"y", y}, {"buttons", button == Button::press || button == Button::held ? 1 : 0}};
    if (button != Button::up) event.update({{"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", event);
  }

  void press(const std::string& name, bool has_shift) override {
    const std::map<std::string, int> codes{{"Tab", 9},         {"Enter", 13},    {"Escape", 27},    {"Space", 32},
                                           {"End", 35},        {"Home", 36},     {"ArrowLeft", 37}, {"ArrowUp", 38},
                                           {"ArrowRight", 39}, {"ArrowDown", 40}};
    const std::string key = name == "Space" ? " " : name;
    json event{{"key", key}, {"modifiers", has_shift ? 8 : 0}};
    if (codes.contains(name)) event["windowsVirtualKeyCode"] = codes.at(name);
    if (key == "Enter" || key.size() == 1) event["text"] = key == "Enter" ? "\r" : key;
    for (const char* const type : {"keyDown", "keyUp"}) {
      event["type"] = type;
      call("Input.dispatchKeyEvent", event);
    }
  }

  void type(const std::string& text) override { call("Input.insertText", {{"text", text}}); }
  std::vector<std::string> complaints() override { return complaints_; }

 private:
  json receive() {
    while (unread_.find('\0') == std::string::npos) {
      std::array<char, 4096> piece{};
      const ssize_t size = ::read(socket_, piece.data(), piece.size());
      if (size <= 0) throw std::runtime_error("Chromium has ended");
      unread_.append(piece.data(), size);
    }
    const std::size_t end = unread_.find('\0');
    json message = json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    if (message.contains("method")) notice(message);
    return message;
  }

  void notice(const json& event) {
    const std::string method = event["method"];
    if (method == "Page.loadEventFired") is_loaded_ = true;
    if (method == "Runtime.exceptionThrown" ||
        (method == "Log.entryAdded" && event["params"]["entry"]["level"] == "error") ||
        (method == "Network.requestWillBeSent" && event["params"]["request"]["url"] != page_ &&
         !event["params"]["request"]["url"].get<std::string>().starts_with("data:"))) {
      complaints_.push_back(event.dump());
    }
  }

  json call(const std::string& method, const json& parameters = json::object()) {
    json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) request["sessionId"] = session_;
    const std::string bytes = request.dump() + '\0';
    if (::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0) throw std::runtime_error("Chromium has ended");
    json reply = receive();
    while (reply["id"] != calls_) reply = receive();
    if (reply.contains("error") || reply["result"].contains("exceptionDetails")) {
      throw std::runtime_error(request.dump() + " gave " + reply.dump());
    }
    return reply["result"];
  }

  std::string page_;
  std::optional<BrowserProcess> process_;
  int socket_ = -1;
  std::string unread_;
  std::string session_;
  int calls_ = 0;
  bool is_loaded_ = false;
  std::vector<std::string> complaints_;
};

}  // namespace

std::unique_ptr<Driver> drive_chromium(const TempDir& folder) { return std::make_unique<Chromium>(folder); }

}  // namespace perfmill::test
