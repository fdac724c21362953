#include "engine/loans.hpp"

#include <algorithm>

#include "engine/collection.hpp"
#include "engine/flush.hpp"
#include "engine/graph/residency.hpp"
#include "engine/in_place.hpp"

namespace fumo {
namespace {

bool is_lent_as_copy(const Array& array) { return array.indexed() || storage_of(array.storage).pinned; }

/// Whether nothing needs the storage's present values.
bool is_replaced(const Loan& loan, std::span<const Loan> loans) {
  const auto shares = [&](const Loan& other) { return other.array.storage.get() == loan.array.storage.get(); };
  return loan.access == Borrowing::Overwrite && is_whole(loan.array) && std::ranges::count_if(loans, shares) == 1;
}

/// For each loan, the stored version that the borrower may use, or null if it is empty.
std::vector<NodeRef> versions_to_lend(std::span<const Loan> loans) {
  std::vector<Array> needed;
  for (const Loan& loan : loans) {
    if (!is_replaced(loan, loans)) needed.push_back(loan.array);
  }
  evaluate(needed);
  for (const Loan& loan : loans) {
    if (loan.access == Borrowing::Read || loan.array.size() == 0 || is_replaced(loan, loans)) continue;
    writable_version(storage_of(loan.array.storage), layout_of(loan.array).span());
  }
  // Only now, since making one view writable may give its storage a new version.
  std::vector<NodeRef> versions;
  for (const Loan& loan : loans) {
    NodeRef& version = versions.emplace_back();
    if (loan.array.size() == 0) continue;
    if (is_replaced(loan, loans)) {
      version = make_node(NodeKind::Stored, loan.array.dtype, storage_of(loan.array.storage).shape);
      version->device() = Buffer(Place::Device, version->bytes());
    } else {
      version = NodeRef(&version_of(loan.array.storage));
    }
  }
  return versions;
}

}  // namespace

Dims lent_strides(const Array& array) {
  const Lock lock;
  return is_lent_as_copy(array) ? row_major_strides(array.shape) : array.strides;
}

void lend(std::span<const Loan> loans, const std::function<Fence(std::span<char* const>)>& queue) {
  const Operation operation;
  std::vector<Loan> lent(loans.begin(), loans.end());
  for (auto& [array, access] : lent) {
    if (!is_lent_as_copy(array)) continue;
    array = access == Borrowing::Overwrite ? unallocated(array.dtype, array.shape) : copy(array);
  }
  const std::vector<NodeRef> versions = versions_to_lend(lent);
  std::vector<char*> addresses(lent.size());
  for (std::size_t i = 0; i < lent.size(); ++i) {
    if (!versions[i]) continue;
    char* const data = kernel_data(*versions[i]);
    addresses[i] = data + lent[i].array.offset * size_of(lent[i].array.dtype);
  }

  const Fence fence = queue(addresses);

  for (std::size_t i = 0; i < lent.size(); ++i) {
    if (!versions[i]) continue;
    versions[i]->device().lend(fence);
    if (lent[i].access == Borrowing::Read) continue;
    wrote_in_kernel(*versions[i]);
    set_version(storage_of(lent[i].array.storage), versions[i]);
  }
  for (std::size_t i = 0; i < lent.size(); ++i) {
    if (loans[i].access != Borrowing::Read && is_lent_as_copy(loans[i].array)) assign(loans[i].array, lent[i].array);
  }
}

void evaluate_results() {
  const Operation operation;
  std::vector<NodeRef> results = pending_versions([](const Storage& storage) {
    const Node& version = *storage.version;
    return version.read.empty() && !version.addresses && version.kind != NodeKind::Constant && version.size > 0;
  });
  // One flush each: the collector decides which dead results are still listed, and plans must not depend on it.
  for (NodeRef& listed : results) {
    const NodeRef result = std::move(listed);
    if (counters.bytes_in_use > collection_threshold) collect_garbage();
    if (result->storages > 0) flush(*result);
  }
}

}  // namespace fumo
