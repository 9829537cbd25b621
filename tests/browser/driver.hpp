#pragma once

#include <sys/types.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace perfmill::test {

/// A headless browser with one tab, and the little that differs in driving one.
class Driver {
 public:
  enum class Button : std::uint8_t { up, press, held, release };

  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  /// Waits until the document has loaded.
  virtual void navigate(const std::string& url) = 0;
  /// Runs statements in the page, and gives the value of the last, once any promise is kept.
  virtual nlohmann::json evaluate(const std::string& statements) = 0;
  virtual void resize(int width, int height) = 0;
  virtual void prefer_dark() = 0;
  virtual void mouse(double x, double y, Button button) = 0;
  /// By its DOM name.
  virtual void press(const std::string& key, bool has_shift) = 0;
  virtual void type(const std::string& text) = 0;
  /// The pages' exceptions, breaches of their policy, and requests for anything but `page`.
  virtual std::vector<std::string> complaints() = 0;
};

/// `folder` is for the browser's profile, and has `page.html`.
std::unique_ptr<Driver> drive_chromium(const TempDir& folder);
std::unique_ptr<Driver> drive_firefox(const TempDir& folder);

/// A browser's processes, in a group of their own.
class BrowserProcess {
 public:
  /// The program is `words[0]`, unless the environment variable names another. It gets `socket`, if that is one, as its
  /// descriptors 3 and 4.
  BrowserProcess(std::vector<std::string> words, const char* variable, int socket = -1);
  BrowserProcess(const BrowserProcess&) = delete;
  BrowserProcess& operator=(const BrowserProcess&) = delete;
  /// Kills all of them, as helpers would outlive the first and write to its folder while that is removed.
  ~BrowserProcess();

  bool has_ended() const;
  void await_end() const;

 private:
  pid_t pid_ = -1;
};

}  // namespace perfmill::test
