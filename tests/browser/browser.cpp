#include "browser/browser.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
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

/// Chromium reads commands from descriptor 3, and answers on 4.
pid_t start_chromium(const std::string& profile, int socket) {
  const char* const chosen = std::getenv("PERFMILL_CHROMIUM");
  std::vector<std::string> words{chosen != nullptr ? chosen : "chromium",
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
                                 "--user-data-dir=" + profile};
  if (::geteuid() == 0) words.emplace_back("--no-sandbox");  // As root, it does not start with one.
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {3, 4}) posix_spawn_file_actions_adddup2(&actions, socket, descriptor);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = -1;
  const int failure = posix_spawnp(&pid, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " + words[0] + "; `scripts/setup test` installs it");
  return pid;
}

}  // namespace

Browser::Browser() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw std::runtime_error("socketpair");
  socket_ = ends[0];
  pid_ = start_chromium(directory_ / "profile", ends[1]);
  ::close(ends[1]);
  try {
    const json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
    for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
    resize(1200, 1200);
  } catch (...) {
    stop();
    throw;
  }
}

Browser::~Browser() { stop(); }

void Browser::stop() const {
  ::close(socket_);  // It then ends, and tidies up as it would not for a signal.
  siginfo_t end{};
  ::waitid(P_PID, pid_, &end, WEXITED | WNOWAIT);
  ::kill(-pid_, SIGKILL);  // Its helpers would outlive it, and write to the directory while that is removed.
  ::waitpid(pid_, nullptr, 0);
}

json Browser::receive() {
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

void Browser::notice(const json& event) {
  const std::string method = event["method"];
  if (method == "Page.loadEventFired") is_loaded_ = true;
  if (method == "Runtime.exceptionThrown" ||
      (method == "Log.entryAdded" && event["params"]["entry"]["level"] == "error") ||
      (method == "Network.requestWillBeSent" &&
       event["params"]["request"]["url"] != "file://" + directory_ / "page.html")) {
    complaints_.push_back(event.dump());
  }
}

json Browser::call(const std::string& method, const json& parameters) {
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

json Browser::evaluate(const std::string& expression) {
  const json parameters{{"expression", "{" + expression + "}"}, {"returnByValue", true}, {"awaitPromise", true}};
  return call("Runtime.evaluate", parameters)["result"]["value"];
}

void Browser::settle() { evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"); }

void Browser::open(const std::string& html) {
  is_loaded_ = false;
  call("Page.navigate", {{"url", "file://" + directory_.write("page.html", html)}});
  while (!is_loaded_) receive();
  while (evaluate("document.body.classList.contains('ready')") != true) {
    if (!complaints_.empty()) throw std::runtime_error(complaints_.front());
    settle();
  }
  if (const std::string failure = text("#failure"); !failure.empty()) throw std::runtime_error(failure);
}

void Browser::resize(int width, int height) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  settle();
}

void Browser::prefer_dark() {
  call("Emulation.setEmulatedMedia", {{"features", {{{"name", "prefers-color-scheme"}, {"value", "dark"}}}}});
  settle();
}

void Browser::mouse(const std::string& type, const std::string& selector, Spot spot, bool is_held) {
  json event = evaluate(locate(selector, spot) + "({x: box.left + x, y: box.top + y})");
  event.update({{"type", type}, {"buttons", is_held ? 1 : 0}});
  if (is_held || type == "mouseReleased") event.update({{"button", "left"}, {"clickCount", 1}});
  call("Input.dispatchMouseEvent", event);
}

void Browser::hover(const std::string& selector, Spot spot) { mouse("mouseMoved", selector, spot, false); }

void Browser::click(const std::string& selector, Spot spot) { drag(selector, spot, spot); }

void Browser::drag(const std::string& selector, Spot from, Spot to) {
  mouse("mousePressed", selector, from, true);
  mouse("mouseMoved", selector, to, true);
  mouse("mouseReleased", selector, to, false);
}

void Browser::press(const std::vector<std::string>& keys) {
  const std::map<std::string, int> codes{{"Tab", 9},      {"Enter", 13},      {"Escape", 27},   {"ArrowLeft", 37},
                                         {"ArrowUp", 38}, {"ArrowRight", 39}, {"ArrowDown", 40}};
  for (const std::string& stroke : keys) {
    const bool has_shift = stroke.starts_with("Shift+");
    const std::string key = has_shift ? stroke.substr(6) : stroke;
    json event{{"key", key}, {"modifiers", has_shift ? 8 : 0}};
    if (codes.contains(key)) event["windowsVirtualKeyCode"] = codes.at(key);
    if (key == "Enter" || key.size() == 1) event["text"] = key == "Enter" ? "\r" : key;
    for (const char* const type : {"keyDown", "keyUp"}) {
      event["type"] = type;
      call("Input.dispatchKeyEvent", event);
    }
  }
}

void Browser::type(const std::string& text) { call("Input.insertText", {{"text", text}}); }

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
