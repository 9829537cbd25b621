#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <stdexcept>
#include <thread>

#include "browser/driver.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;

/// With port 0, Firefox chooses one and writes it into the profile. The rest keeps it off the network.
constexpr const char* kPreferences = R"(
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("services.settings.server", "data:,");
user_pref("app.normandy.enabled", false);
user_pref("app.shield.optoutstudies.enabled", false);
user_pref("messaging-system.rsexperimentloader.enabled", false);
user_pref("nimbus.rollouts.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
)";

/// Over Marionette, on the loopback interface: each message is its length, a colon, and JSON.
class Firefox final : public Driver {
 public:
  explicit Firefox(const TempDir& folder) {
    std::filesystem::create_directory(folder / "profile");
    folder.write("profile/user.js", kPreferences);
    process_.emplace(
        std::vector<std::string>{"firefox-esr", "--headless", "--marionette", "--remote-allow-system-access",
                                 "--no-remote", "--profile", folder / "profile"},
        "PERFMILL_FIREFOX");
    std::uint16_t port = 0;
    while (!(std::ifstream(folder / "profile/MarionetteActivePort") >> port)) {
      if (process_->has_ended()) throw std::runtime_error("Firefox has ended");
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error("cannot reach Firefox");
    receive();  // Its greeting.
    call("WebDriver:NewSession", json::object());
    call("WebDriver:SetWindowRect", {{"width", 2000}, {"height", 1500}});
  }
  Firefox(const Firefox&) = delete;
  Firefox& operator=(const Firefox&) = delete;
  ~Firefox() override { ::close(socket_); }

  void navigate(const std::string& url) override { call("WebDriver:Navigate", {{"url", url}}); }

  /// The page's policy forbids it `eval`, so the statements run in a sandbox that sees the page.
  json evaluate(const std::string& statements) override {
    return call("WebDriver:ExecuteScript",
                {{"script", "return eval(arguments[0])"}, {"args", {statements}}, {"sandbox", "tests"}})["value"];
  }

  /// A window cannot be as narrow as a phone, but the page's box in it can.
  void resize(int width, int height) override {
    in_browser("const style = gBrowser.selectedBrowser.style; style.minWidth = style.maxWidth = '" +
               std::to_string(width) + "px'; style.minHeight = style.maxHeight = '" + std::to_string(height) + "px';");
    while (evaluate("innerWidth + 'x' + innerHeight") != std::to_string(width) + 'x' + std::to_string(height)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  void prefer_dark() override {
    in_browser("gBrowser.selectedBrowser.browsingContext.prefersColorSchemeOverride = 'dark';");
    while (evaluate("matchMedia('(prefers-color-scheme: dark)').matches") != true)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  void mouse(double x, double y, Button button) override {
    json actions = json::array({{{"type", "pointerMove"}, {"x", std::floor(x)}, {"y", std::floor(y)}}});
    if (button == Button::press) actions.push_back({{"type", "pointerDown"}, {"button", 0}});
    if (button == Button::release) actions.push_back({{"type", "pointerUp"}, {"button", 0}});
    perform("pointer", actions);
  }

  void press(const std::string& name, bool has_shift) override {
    const std::map<std::string, std::string> codes{
        {"Tab", "\ue004"},        {"Enter", "\ue006"},    {"Escape", "\ue00c"},    {"Space", " "},
        {"End", "\ue010"},        {"Home", "\ue011"},     {"ArrowLeft", "\ue012"}, {"ArrowUp", "\ue013"},
        {"ArrowRight", "\ue014"}, {"ArrowDown", "\ue015"}};
    json actions = strokes_of(codes.contains(name) ? codes.at(name) : name);
    if (has_shift) {
      const json shift = strokes_of("\ue008");
      actions.insert(actions.begin(), shift[0]);
      actions.push_back(shift[1]);
    }
    perform("key", actions);
  }

  void type(const std::string& text) override {
    json actions = json::array();
    for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
      while (end < text.size() && (text[end] & 0xc0) == 0x80) ++end;
      for (const json& stroke : strokes_of(text.substr(at, end - at))) actions.push_back(stroke);
    }
    perform("key", actions);
  }

  /// The policy turns any request into an error.
  std::vector<std::string> complaints() override {
    return in_browser(
        "return Services.console.getMessageArray().filter(each => each instanceof Ci.nsIScriptError && "
        "each.flags === 0 && each.sourceName.includes('/page.html')).map(String);");
  }

 private:
  static json strokes_of(const std::string& key) {
    return json::array({{{"type", "keyDown"}, {"value", key}}, {{"type", "keyUp"}, {"value", key}}});
  }

  void perform(const std::string& device, const json& actions) {
    call("WebDriver:PerformActions", {{"actions", {{{"type", device}, {"id", device}, {"actions", actions}}}}});
  }

  json in_browser(const std::string& script) {
    call("Marionette:SetContext", {{"value", "chrome"}});
    json value = call("WebDriver:ExecuteScript", {{"script", script}, {"args", json::array()}})["value"];
    call("Marionette:SetContext", {{"value", "content"}});
    return value;
  }

  json receive() {
    const auto colon = [this] { return unread_.find(':'); };
    while (colon() == std::string::npos || unread_.size() <= colon() + std::stoul(unread_)) {
      std::array<char, 4096> piece{};
      const ssize_t size = ::read(socket_, piece.data(), piece.size());
      if (size <= 0) throw std::runtime_error("Firefox has ended");
      unread_.append(piece.data(), size);
    }
    const std::size_t size = std::stoul(unread_);
    json message = json::parse(unread_.substr(colon() + 1, size));
    unread_.erase(0, colon() + 1 + size);
    return message;
  }

  json call(const std::string& command, const json& parameters) {
    const std::string request = json::array({0, ++calls_, command, parameters}).dump();
    const std::string bytes = std::to_string(request.size()) + ':' + request;
    if (::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0) throw std::runtime_error("Firefox has ended");
    const json reply = receive();
    if (!reply[2].is_null()) throw std::runtime_error(request + " gave " + reply[2].dump());
    return reply[3];
  }

  std::optional<BrowserProcess> process_;
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string unread_;
  int calls_ = 0;
};

}  // namespace

std::unique_ptr<Driver> drive_firefox(const TempDir& folder) { return std::make_unique<Firefox>(folder); }

}  // namespace perfmill::test
