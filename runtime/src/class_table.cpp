#include <refrace/runtime/detail/class_table.hpp>

#include <pthread.h>

#include <algorithm>
#include <cinttypes>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/fatal.hpp>

#include "method_cache.hpp"

namespace refrace::rt::detail {
namespace {

enum class Progress { NotStarted, Running, Finished };

// A class or metaclass, with the parts that only this file uses. The mutex guards those that
// change.
struct Record : Class {
  std::string owned_name;
  Resolver resolver = nullptr;
  ClassCallback initializer = nullptr;
  // Searched from the back: the class's own methods first, then each category's as it came.
  std::vector<MethodSpec> methods;
  std::unique_ptr<MethodCache> owned_cache;
  Record* first_subclass = nullptr;
  Record* next_sibling = nullptr;
  Progress progress = Progress::NotStarted;
  pthread_t initializing_thread{};
};

Record* record_of(Class* cls) noexcept { return static_cast<Record*>(cls); }

constexpr Selector kBuiltInSelectors[] = {
    &selectors::kInit,    &selectors::kCopy,        &selectors::kTypeId,
    &selectors::kHash,    &selectors::kIsEqual,     &selectors::kDescription,
    &selectors::kDealloc, &selectors::kInitialize,  &selectors::kRetain,
    &selectors::kRelease, &selectors::kAutorelease,
};

Method cached_answer(const Class* cls, Selector selector) noexcept {
  const MethodCache* cache = cls->cache.load();  // pairs with the store in search()
  return cache != nullptr ? cache->get(selector) : nullptr;
}

MethodSpec* winning_definition(Record& cls, Selector selector) noexcept {
  for (std::size_t i = cls.methods.size(); i-- > 0;) {
    if (cls.methods[i].selector == selector) return &cls.methods[i];
  }
  return nullptr;
}

std::uint8_t traits_of(std::span<const MethodSpec> methods) noexcept {
  std::uint8_t traits = 0;
  for (const MethodSpec& spec : methods) {
    if (spec.is_default) continue;
    if (spec.selector == &selectors::kDealloc) traits |= kHasDealloc;
    if (spec.selector == &selectors::kRetain || spec.selector == &selectors::kRelease ||
        spec.selector == &selectors::kAutorelease) {
      traits |= kOverridesCounting;
    }
  }
  return traits;
}

// A class's `initialize` is a callback, a class method, or both.
struct Initializer {
  ClassCallback callback = nullptr;
  Method method = nullptr;

  // Its own, or else the nearest ancestor's.
  explicit Initializer(Record* cls) noexcept {
    for (; cls != nullptr && !exists(); cls = record_of(cls->superclass)) {
      const MethodSpec* spec = winning_definition(*record_of(cls->isa), &selectors::kInitialize);
      callback = cls->initializer;
      method = spec != nullptr && !spec->is_default ? spec->method : nullptr;
    }
  }

  bool exists() const noexcept { return callback != nullptr || method != nullptr; }
  void run(Class* receiver) const {
    if (callback != nullptr) callback(receiver);
    if (method != nullptr) invoke(method, receiver, &selectors::kInitialize);
  }
};

// Tells `root` and its descendants that it has gained or replaced these methods. Walks the tree by
// its links, since a hierarchy can be deeper than the stack.
void announce(Record* root, std::span<const MethodSpec> changed) noexcept {
  const std::uint8_t traits = traits_of(changed);
  for (Record* cls = root;;) {
    if (cls->owned_cache != nullptr) cls->owned_cache->invalidate();
    if (traits != 0) cls->traits.fetch_or(traits);  // pairs with Class::has()
    if (cls->first_subclass != nullptr) {
      cls = cls->first_subclass;
      continue;
    }
    while (cls != root && cls->next_sibling == nullptr) cls = record_of(cls->superclass);
    if (cls == root) return;
    cls = cls->next_sibling;
  }
}

void link_to_superclass(Record& cls) noexcept {
  std::uint8_t traits = traits_of(cls.methods);
  if (Record* parent = record_of(cls.superclass)) {
    cls.next_sibling = parent->first_subclass;
    parent->first_subclass = &cls;
    traits |= parent->traits.load(std::memory_order_relaxed);  // the mutex orders it
    if (parent->destructor != nullptr) traits |= kInheritsDestructor;
  }
  // Relaxed: whoever is given the new class gets this with it.
  cls.traits.store(traits, std::memory_order_relaxed);
}

template <class T>
void inherit(T& own, T inherited) noexcept {
  if (own == nullptr) own = inherited;
}

struct ClassPair {
  Record cls;
  Record meta;

  ClassPair(const ClassSpec& spec, ClassTable* table) {
    cls.owned_name = spec.name;
    cls.name = meta.name = cls.owned_name.c_str();
    cls.context = meta.context = spec.context;
    cls.table = meta.table = table;
    cls.isa = &meta;
    cls.superclass = spec.superclass;
    cls.fields_size = spec.fields_size;
    cls.destructor = spec.destructor;
    cls.initializer = spec.initialize;
    cls.resolver = spec.resolve_instance;
    cls.forwarder = spec.forward_instance;
    cls.methods.assign(spec.methods.begin(), spec.methods.end());
    meta.non_meta = &cls;
    meta.resolver = spec.resolve_class;
    meta.forwarder = spec.forward_class;
    meta.methods.assign(spec.class_methods.begin(), spec.class_methods.end());
    if (spec.superclass != nullptr) {
      inherit_from(*record_of(spec.superclass));
    } else {  // the root metaclass is its own class, and inherits from the root class
      meta.isa = &meta;
      meta.superclass = &cls;
    }
  }

  void inherit_from(const Record& parent) noexcept {
    Record& parent_meta = *record_of(parent.isa);
    meta.isa = parent_meta.isa;
    meta.superclass = &parent_meta;
    cls.fields_size = std::max(cls.fields_size, parent.fields_size);
    inherit(cls.resolver, parent.resolver);
    inherit(cls.forwarder, parent.forwarder);
    inherit(meta.resolver, parent_meta.resolver);
    inherit(meta.forwarder, parent_meta.forwarder);
  }
};

}  // namespace

struct ClassTable::Contents {
  explicit Contents(std::size_t entries) : cache_entries(entries) {}

  const std::size_t cache_entries;
  std::atomic<Method> forward_handler{reject_selector};
  std::mutex mutex;
  std::condition_variable initializer_finished;
  std::vector<std::unique_ptr<ClassPair>> classes;
  std::map<std::string, SelectorName, std::less<>> selectors;
};

ClassTable::ClassTable(std::size_t cache_entries) : contents_(new Contents(cache_entries)) {}

ClassTable::~ClassTable() { delete contents_; }

Selector ClassTable::intern(std::string_view name) {
  for (const Selector built_in : kBuiltInSelectors) {
    if (name == built_in->text) return built_in;
  }
  const std::lock_guard lock(contents_->mutex);
  auto found = contents_->selectors.find(name);
  if (found == contents_->selectors.end()) {
    found = contents_->selectors.emplace(name, SelectorName{""}).first;
    found->second = {found->first.c_str(), &found->second};
  }
  return &found->second;
}

Class* ClassTable::define(const ClassSpec& spec) {
  auto made = std::make_unique<ClassPair>(spec, this);
  const std::lock_guard lock(contents_->mutex);
  ClassPair& pair = *contents_->classes.emplace_back(std::move(made));
  link_to_superclass(pair.cls);
  link_to_superclass(pair.meta);
  return &pair.cls;
}

Class* ClassTable::class_at(std::size_t index) const {
  const std::lock_guard lock(contents_->mutex);
  if (index / 2 >= contents_->classes.size()) return nullptr;
  ClassPair& pair = *contents_->classes[index / 2];
  return index % 2 == 0 ? &pair.cls : &pair.meta;
}

void ClassTable::add_category(Class* cls, const CategorySpec& spec) {
  Record* const sides[] = {record_of(cls), record_of(cls->isa)};
  const std::span<const MethodSpec> added[] = {spec.methods, spec.class_methods};
  const std::lock_guard lock(contents_->mutex);
  // Room on both sides comes first, so that a failure adds to neither.
  for (int i = 0; i < 2; ++i) sides[i]->methods.reserve(sides[i]->methods.size() + added[i].size());
  for (int i = 0; i < 2; ++i) {
    if (added[i].empty()) continue;
    sides[i]->methods.insert(sides[i]->methods.end(), added[i].begin(), added[i].end());
    announce(sides[i], added[i]);
  }
}

Method ClassTable::put_method(Class* cls, MethodSpec spec, bool replace) {
  if (spec.selector == nullptr || spec.method == nullptr) {
    fatal(Cause::NilArgument, "a method needs a selector and a function");
  }
  Record& record = *record_of(cls);
  const std::lock_guard lock(contents_->mutex);
  Method previous = nullptr;
  if (MethodSpec* definition = winning_definition(record, spec.selector)) {
    previous = definition->method;
    if (!replace) return previous;
    *definition = spec;
  } else {
    record.methods.push_back(spec);
  }
  announce(&record, {&spec, 1});
  return previous;
}

Method ClassTable::cached_method(const Class* cls, Selector selector) noexcept {
  const Method method = cached_answer(cls, selector);
  return method != MethodCache::remembered_miss() ? method : nullptr;
}

Method ClassTable::find_method(Class* cls, Selector selector, bool ask_resolver) {
  Method method = cached_answer(cls, selector);
  if (method == nullptr) [[unlikely]] {
    const Resolver resolver = ask_resolver ? record_of(cls)->resolver : nullptr;
    method = cls->table->search(cls, selector, resolver == nullptr);
    if (method == nullptr && resolver != nullptr) {
      resolver(cls->non_meta, selector);
      method = cls->table->search(cls, selector, true);
    }
  }
  return method != MethodCache::remembered_miss() ? method : nullptr;
}

Method ClassTable::search(Class* cls, Selector selector, bool remember_miss) {
  const std::lock_guard lock(contents_->mutex);
  Method method = remember_miss ? MethodCache::remembered_miss() : nullptr;
  for (Class* ancestor = cls; ancestor != nullptr; ancestor = ancestor->superclass) {
    if (const MethodSpec* definition = winning_definition(*record_of(ancestor), selector)) {
      method = definition->method;
      break;
    }
  }
  if (method == nullptr) return nullptr;
  std::unique_ptr<MethodCache>& cache = record_of(cls)->owned_cache;
  if (cache == nullptr) cache = std::make_unique<MethodCache>(contents_->cache_entries);
  while (!cache->put(selector, method)) MethodCache::grow(cache);
  cls->cache.store(cache.get());  // pairs with the load in cached_answer()
  return method;
}

void ClassTable::initialize(Class* cls) {
  std::unique_lock lock(contents_->mutex);
  for (;;) {
    // The ancestor nearest the root that is unfinished, leaving out those that this thread is in.
    Record* next = nullptr;
    bool reentered = false;
    for (Record* each = record_of(cls); each != nullptr; each = record_of(each->superclass)) {
      if (each->progress == Progress::Finished) continue;
      if (each->progress == Progress::Running &&
          pthread_equal(each->initializing_thread, pthread_self()) != 0) {
        reentered = true;
      } else {
        next = each;
      }
    }
    if (next == nullptr) {
      // A subclass that finished inside its superclass's initialize stays closed to other threads.
      if (reentered) return;
      // Release: pairs with the acquire in ensure_initialized(), and with objc_msgSend's load.
      for (Class* side : {cls, cls->isa}) side->initialized.store(true, std::memory_order_release);
      return;
    }
    if (next->progress == Progress::Running) {
      contents_->initializer_finished.wait(lock);
      continue;
    }
    FirstError error;
    if (const Initializer initializer(next); initializer.exists()) {
      next->progress = Progress::Running;
      next->initializing_thread = pthread_self();
      lock.unlock();
      error.attempt([&] { initializer.run(next); });
      lock.lock();
      contents_->initializer_finished.notify_all();
    }
    next->progress = Progress::Finished;  // even if it threw: it runs once
    error.rethrow();
  }
}

// Sequentially consistent, like the caches: the load and the exchange pair with each other.
Method ClassTable::forward_handler() const noexcept { return contents_->forward_handler.load(); }

Method ClassTable::set_forward_handler(Method handler) noexcept {
  return contents_->forward_handler.exchange(handler != nullptr ? handler : reject_selector);
}

void run_initializers(Class* cls) { cls->table->initialize(cls); }

void send_dealloc(Object* x) {
  invoke(ClassTable::find_method(x->isa, &selectors::kDealloc, false), x, &selectors::kDealloc);
}

std::uintptr_t return_zero(Object* /*self*/, Selector /*selector*/, std::uintptr_t /*argument*/) {
  return 0;
}

std::uintptr_t reject_selector(Object* self, Selector selector, std::uintptr_t /*argument*/) {
  char detail[200];
  std::snprintf(detail, sizeof detail, "%s does not answer '%s'",
                has_header(self) ? isa_of(self)->poses_as->name : "a tagged pointer",
                selector->text);
  fatal(Cause::UnrecognizedSelector, detail);
}

void describe_by_address(const char* name, const Object* x, std::uintptr_t out) {
  char address[24];
  std::snprintf(address, sizeof address, " 0x%" PRIxPTR ">", to_word(x));
  from_word<std::string>(out)->assign(1, '<').append(name).append(address);
}

}  // namespace refrace::rt::detail
