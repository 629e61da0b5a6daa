#include <thread>

#include "python/native/bindings.hpp"
#include "python/native/runs.hpp"
#include "warplog/database.hpp"

namespace warplog::python {
namespace {

/// Python may hand it to another thread, or free it there, but only the thread that began it can end it.
class HeldTransaction {
 public:
  explicit HeldTransaction(const Owner<Database>& database)
      : open_(std::make_unique<Owner<Transaction>>(without_gil([&] { return database->transaction(); }),
                                                   database.cancellation())) {}
  HeldTransaction(const HeldTransaction&) = delete;
  HeldTransaction& operator=(const HeldTransaction&) = delete;
  ~HeldTransaction() {
    if (std::this_thread::get_id() != thread_) static_cast<void>(open_.release());
  }

  /// Dropping what this returns rolls back, as when Ctrl-C comes before the commit.
  std::unique_ptr<Owner<Transaction>> take() {
    if (std::this_thread::get_id() != thread_) throw UsageError("only the thread that began a transaction can end it");
    if (!open_) throw UsageError("the transaction has ended");
    return std::move(open_);
  }

 private:
  std::thread::id thread_ = std::this_thread::get_id();
  std::unique_ptr<Owner<Transaction>> open_;
};

nb::tuple commit(HeldTransaction& held, const RunOptions& options) {
  const auto transaction = held.take();
  return run_interruptibly(transaction->cancellation(), options,
                           [&](const RunOptions& with_stop) { return (*transaction)->commit(with_stop); });
}

void roll_back(HeldTransaction& held) {
  const auto transaction = held.take();
  without_gil([&] { (*transaction)->roll_back(); });
}

}  // namespace

void bind_transactions(nb::module_& module) {
  nb::class_<HeldTransaction>(module, "Transaction")
      .def(nb::init<const Owner<Database>&>())
      .def("commit", commit)
      .def("roll_back", roll_back);
}

}  // namespace warplog::python
