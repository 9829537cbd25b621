// The program of docs/tutorial.md. It prices and books orders while a second thread backs up the ledger, and is slow
// on purpose in two places.
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct Product {
  int id;
  int price;
};

constexpr int kProducts = 20'000;
constexpr int kOrders = 100'000;

std::vector<Product> catalog;  // Sorted by id.
std::vector<int> ledger;
std::mutex ledger_mutex;
std::atomic<bool> is_open = true;

// In a larger program these functions would be in files of their own, and so not inlined.
[[gnu::noinline]] int price_of(int id) {
  const auto product = std::ranges::find(catalog, id, &Product::id);
  return product->price;
}

[[gnu::noinline]] void book(int price) {
  const std::lock_guard lock(ledger_mutex);
  ledger.push_back(price);
}

// Stands for a round trip to a server.
[[gnu::noinline]] void upload(const std::vector<int>& /*entries*/) { std::this_thread::sleep_for(20ms); }

[[gnu::noinline]] void back_up() {
  pthread_setname_np(pthread_self(), "backups");
  while (is_open) {
    std::this_thread::sleep_for(20ms);
    std::unique_lock lock(ledger_mutex);
    const std::vector<int> copy = ledger;
    upload(copy);
  }
}

int main() {
  for (int id = 0; id < kProducts; ++id) catalog.push_back({.id = id, .price = 1 + id % 50});

  std::thread backups(back_up);
  long sales = 0;
  for (int order = 0; order < kOrders; ++order) {
    const int price = price_of(order * 7919 % kProducts);
    book(price);
    sales += price;
  }
  is_open = false;
  backups.join();
  std::printf("%d orders, for %ld in all\n", kOrders, sales);
}
