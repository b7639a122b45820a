// Min-max on a GPU. After one butterfly's log₂N stages of comparators, the least key is at one end
// and the greatest at the other; only the comparators that lead to the ends are needed.
//
// A team of threads takes a row, or a part of one if the rows are few. Each thread folds its keys
// as they arrive, and the team's butterfly joins the threads. A second launch joins the parts.
#include "primitives/sort/item.cuh"

namespace pl::butterfly {
namespace {

constexpr unsigned kBlockThreads = 256, kInFlight = 8;
constexpr size_t kMostParts = 1024;  // in all the rows

template <typename Item>
struct Ends {
  Item least, greatest;

  __device__ void meet(Ends other) {
    least = Item::extreme(false, least, other.least);
    greatest = Item::extreme(true, greatest, other.greatest);
  }
};

// The two kinds of row: the caller's keys, and the ends of their parts. `fold` gets a thread's
// items in the order of their columns.
template <typename Item>
struct Keys {
  Order<typename Item::Key> order;
  const typename Item::Key *keys;

  __device__ Item at(size_t row_start, unsigned column) const {
    return Item::make(order.rank((keys + row_start)[column]), column);
  }

  // Places only rise, so ranks decide.
  __device__ static void fold(Ends<Item> &ends, Item x) {
    ends.least = Item::select(x.rank() < ends.least.rank(), x, ends.least);
    ends.greatest = Item::select(x.rank() < ends.greatest.rank(), ends.greatest, x);
  }
};

template <typename Item>
struct Parts {
  const Item *items;

  __device__ Item at(size_t row_start, unsigned column) const { return items[row_start + column]; }

  __device__ static void fold(Ends<Item> &ends, Item x) { ends.meet({x, x}); }
};

// Where a team's ends go: to the caller, unless they are those of a part.
template <typename Item>
struct Results {
  Order<typename Item::Key> order;
  pl_ends_job job;
  Ends<Item> *parts;

  template <typename Value>
  __device__ void copy_value(size_t to, size_t from) const {
    static_cast<Value *>(job.end_values)[to] = static_cast<const Value *>(job.values)[from];
  }

  __device__ void put_item(size_t row, unsigned end, Item x) const {
    static_cast<typename Item::Key *>(job.end_keys)[2 * row + end] = order.key(x.rank());
    if (!Item::kPlaced) return;
    const size_t from = row * job.shape.length + x.place();
    if (job.shape.value_bytes == 4)
      copy_value<uint32_t>(2 * row + end, from);
    else
      copy_value<uint64_t>(2 * row + end, from);
  }

  __device__ void put(size_t team, Ends<Item> ends) const {
    if (parts)
      parts[team] = ends;
    else
      put_item(team, 0, ends.least), put_item(team, 1, ends.greatest);
  }
};

struct Teams {
  size_t count;
  unsigned length;
  unsigned log_size, log_parts;

  // A team grows to a warp while each thread has a round of loads, and further only with four.
  static Teams of(size_t length, size_t batch, size_t most_parts) {
    const size_t rounds = pl_ceil_div(length, kInFlight);
    const size_t threads = std::max(std::min<size_t>(rounds, kWarp), rounds / 4);
    const unsigned log_size = floor_log(std::min<size_t>(threads, kBlockThreads));
    const unsigned log_parts = floor_log(std::min(most_parts / batch, threads >> log_size));
    return {batch << log_parts, static_cast<unsigned>(length), log_size, log_parts};
  }
};

// The x of the thread whose number is this one's ^ distance. The whole block calls it.
template <typename T>
__device__ T from_partner(T x, unsigned distance) {
  if (distance < kWarp) return shuffle(x, distance);
  T *board = shared_memory<T>();
  board[threadIdx.x] = x;
  __syncthreads();
  x = board[threadIdx.x ^ distance];
  __syncthreads();
  return x;
}

// To meet a key twice does no harm, so threads past the end of a row or of the batch take the last.
template <typename Item, typename Source>
__global__ void __launch_bounds__(kBlockThreads)
    find_ends(Results<Item> results, Source source, Teams teams) {
  const size_t team = (size_t{blockIdx.x} * kBlockThreads + threadIdx.x) >> teams.log_size;
  const size_t row_start = (min(team, teams.count - 1) >> teams.log_parts) * teams.length;
  const unsigned member = threadIdx.x & low_bits(teams.log_size);
  const unsigned part = static_cast<unsigned>(team) & low_bits(teams.log_parts);
  const unsigned round = kInFlight << teams.log_size;
  unsigned first = part * round + member;
  Item items[kInFlight];
  const auto fetch = [&] {
    PL_UNROLL
    for (unsigned r = 0; r < kInFlight; r++)
      items[r] = source.at(row_start, min(first + (r << teams.log_size), teams.length - 1));
  };
  fetch();
  Ends<Item> ends = {items[0], items[0]};
  for (;; fetch()) {
    PL_UNROLL
    for (const Item &x : items) source.fold(ends, x);
    first += round << teams.log_parts;
    if (first >= teams.length) break;
  }
  for (unsigned stage = 0; stage < teams.log_size; stage++)
    ends.meet(from_partner(ends, 1U << stage));
  if (!member && team < teams.count) results.put(team, ends);
}

template <typename Item, typename Source>
void run(pl_device *device, Results<Item> results, Source source, Teams teams) {
  const Grid grid = {pl_ceil_div(teams.count << teams.log_size, kBlockThreads), kBlockThreads,
                     kBlockThreads * sizeof(Ends<Item>)};
  launch_blocks(device, find_ends<Item, Source>, grid, results, source, teams);
}

template <typename Item>
void find_all(pl_device *device, const pl_ends_job &job, void *spare) {
  static_assert(kMostParts * sizeof(Ends<Item>) <= PL_ENDS_SPARE_BYTES);
  using Key = typename Item::Key;
  const Order<Key> order(job.shape.key_type);
  const Teams teams = Teams::of(job.shape.length, job.shape.batch, kMostParts);
  auto *parts = teams.log_parts ? static_cast<Ends<Item> *>(spare) : nullptr;
  run<Item>(device, {order, job, parts}, Keys<Item>{order, static_cast<const Key *>(job.keys)},
            teams);
  if (!parts) return;
  run<Item>(device, {order, job, nullptr}, Parts<Item>{static_cast<const Item *>(spare)},
            Teams::of(2 * pl_power(teams.log_parts), job.shape.batch, 1));
}

}  // namespace
}  // namespace pl::butterfly

using namespace pl::butterfly;

void pl_ends_gpu(pl_device *device, pl_ends_job job, void *spare) {
  with_item(job.shape, [&](auto item) { find_all<decltype(item)>(device, job, spare); });
}
