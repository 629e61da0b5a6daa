#pragma once

#include <exception>
#include <vector>

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/execution/host_answers.hpp"
#include "runtime/evaluation/observation/observer.hpp"

namespace warplog::runtime {

/// The host's side of the mailbox (relational/mailbox.hpp) for one launch.
class MailServer {
 public:
  MailServer(Catalog& catalog, HostAnswers answers, const Watchdog& watchdog, const Observer& observer,
             const planner::Plan& plan);

  /// The places in the plan of the relations whose new rows it takes. Without any, the loop needs no mailbox.
  [[nodiscard]] const std::vector<u32>& mailed() const { return mailed_; }
  /// Says how each memo is answered, and which records the host has.
  void prepare(std::span<relational::RelationView> relations) const;
  [[nodiscard]] relational::Mailbox* open();

  void serve() noexcept;
  /// Once the relations have their cursors: stores the answers that came too late, and throws what `serve` could not.
  void close();

 private:
  struct Answered {
    RelationId memo;
    u64 first;
    std::span<relational::Answer> answers;
  };

  relational::Mailbox::Reply answer();

  Catalog& catalog_;
  HostAnswers answers_;
  const Watchdog& watchdog_;
  const Observer& observer_;
  const std::vector<RelationId>& relations_;
  std::vector<u32> mailed_;
  std::vector<SymbolKeys*> symbol_keys_;  ///< That the plan reads.
  std::vector<relational::Mailbox::Patch> patches_;
  relational::Mailbox* mailbox_ = nullptr;
  std::vector<Answered> last_answers_;
  std::exception_ptr failure_;
};

}  // namespace warplog::runtime
