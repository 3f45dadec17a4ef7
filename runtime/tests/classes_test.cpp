// Classes, messages and bridged types.
#include <stdexcept>
#include <thread>

#include <refrace/runtime/bridge.hpp>

#include "support.hpp"

namespace refrace::rt::test {
namespace {

using Word = std::uintptr_t;

template <Word N>
Word answer(Object* /*self*/, Selector /*selector*/, Word /*argument*/) {
  return N;
}

// Callbacks find the test's log through the class's context.
std::string& log_of(const Class* cls) { return *static_cast<std::string*>(cls->context); }

template <char Mark>
void note(Class* cls) {
  log_of(cls).append(1, Mark).append(cls->name);
}

template <class C>
class ClassesTest : public RuntimeTest<C> {
 protected:
  Class* define(ClassSpec spec) {
    spec.context = &log;
    return this->classes.define(spec);
  }
  static Strong<C> instance(Class* cls) { return Strong<C>::adopt(Objects<C>::alloc(cls)); }

  std::string log;
  Selector work = this->classes.selector("work");
};
TYPED_TEST_SUITE(ClassesTest, TinyVariants, );

TYPED_TEST(ClassesTest, DeallocRunsBeforeTheDestructorsHoweverItWasAdded) {
  const Selector dealloc = this->classes.selector("dealloc");
  const MethodSpec own[] = {{dealloc, [](Object* self, Selector selector, Word) {
                               note<'d'>(self->isa);
                               return RT::lookup_super(self, self->isa, selector)();
                             }}};
  Class* base = this->define({.name = "B", .destructor = [](Object* x) { note<'~'>(x->isa); }});
  Class* early = this->define({.name = "E", .superclass = base, .methods = own});
  Class* late = this->define({.name = "L", .superclass = base});
  auto older = this->instance(late);
  this->classes.add_category(late, {.methods = own});
  this->instance(early).reset();
  older.reset();
  EXPECT_EQ(this->log, "dE~EdL~L");

  Class* heir = this->define({.name = "H", .superclass = base});
  this->classes.add_method(base, dealloc, [](Object* self, Selector, Word) {
    note<'b'>(self->isa);
    return Word{0};
  });
  this->log.clear();
  this->instance(heir).reset();
  this->instance(this->define({.name = "N", .superclass = heir})).reset();
  EXPECT_EQ(this->log, "bH~HbN~N");
}

TYPED_TEST(ClassesTest, DeallocSentByHandEndsAnObjectWithOneOwner) {
  Object* x = RT::retain(this->make());
  EXPECT_FATAL("escaped-reference", RT::send(x, &selectors::kDealloc));
  RT::release(x);
  EXPECT_EQ(this->deaths, 0);
  RT::send(x, &selectors::kDealloc);
  EXPECT_EQ(this->deaths, 1);
}

TYPED_TEST(ClassesTest, KindsAndMetaclasses) {
  Class* root = this->define({});
  Class* sub = this->define({.superclass = root});
  const auto x = this->instance(sub);
  EXPECT_TRUE(RT::is_member_of(x.get(), sub) && !RT::is_member_of(x.get(), root));
  EXPECT_TRUE(RT::is_kind_of(x.get(), root) && !RT::is_kind_of(x.get(), this->probe_class));
  EXPECT_TRUE(!RT::is_kind_of(nullptr, root) && !RT::is_member_of(nullptr, nullptr));
  EXPECT_TRUE(RT::is_kind_of(root, root) && RT::is_kind_of(sub, root) && !RT::is_kind_of(sub, sub));
  Class* root_meta = RT::class_of(root);
  EXPECT_TRUE(RT::class_of(RT::class_of(sub)) == root_meta && RT::class_of(root_meta) == root_meta);
  EXPECT_TRUE(this->classes.selector("work") == this->work &&
              this->classes.selector("copy") == &selectors::kCopy);
}

TYPED_TEST(ClassesTest, DestructorsRunMostDerivedFirst) {
  Class* root = this->define({.destructor = [](Object* x) { note<'R'>(RT::class_of(x)); }});
  this->instance(this->define(
      {.superclass = root, .destructor = [](Object* x) { note<'S'>(RT::class_of(x)); }}));
  EXPECT_EQ(this->log, "SR");
}

TYPED_TEST(ClassesTest, InitializeIsInheritedAndLoadIsNot) {
  Class* super = this->define({.name = "a", .load = note<'L'>, .initialize = note<'I'>});
  Class* sub = this->define({.name = "b", .superclass = super});
  this->classes.add_category(sub, {.load = note<'C'>});
  EXPECT_EQ(this->log, "LaCb");
  for (int i = 0; i < 2; ++i) RT::send(sub, &selectors::kHash);
  EXPECT_EQ(this->log, "LaCbIaIb");
}

TYPED_TEST(ClassesTest, LoadRunsInAPool) {
  this->define({.destructor = [](Object* x) { note<'D'>(RT::class_of(x)); },
                .load = [](Class* cls) { RT::autorelease(RT::alloc(cls)); }});
  EXPECT_EQ(this->log, "D");
}

TYPED_TEST(ClassesTest, InitializeMayReenterWhileOtherThreadsWait) {
  struct Shared {
    Class* sub;
    int finished = 0;  // plain, so that TSan checks the waiting too
  } shared{};
  const ClassCallback initialize = [](Class* cls) {
    auto& state = *static_cast<Shared*>(cls->context);
    RT::release(RT::alloc(state.sub));
    for (int i = 0; i < 100; ++i) std::this_thread::yield();
    ++state.finished;
  };
  Class* super = this->classes.define({.initialize = initialize, .context = &shared});
  shared.sub = this->classes.define({.superclass = super, .context = &shared});
  race(3, [&](int) {
    RT::release(RT::alloc(shared.sub));
    EXPECT_EQ(shared.finished, 2);
  });
}

TYPED_TEST(ClassesTest, AThrowingInitializeStillRunsOnce) {
  Class* cls = this->define({.initialize = [](Class*) { throw std::runtime_error("initialize"); }});
  EXPECT_THROW(this->instance(cls), std::runtime_error);
  EXPECT_TRUE(this->instance(cls));
}

TYPED_TEST(ClassesTest, CategoriesInvalidateDescendants) {
  const MethodSpec methods[] = {
      {this->work, answer<1>}, {this->work, answer<2>}, {this->work, answer<3>}};
  Class* super = this->define({.methods = {methods, 1}});
  Class* sub = this->define({.superclass = this->define({.superclass = super})});
  this->define({.superclass = super});
  const auto x = this->instance(sub);
  for (Word i = 1; i <= 3; ++i) {
    if (i > 1) this->classes.add_category(super, {.methods = {methods + i - 1, 1}});
    EXPECT_EQ(RT::send(x.get(), this->work), i);
    EXPECT_EQ(RT::send(sub, this->work), i);  // the root metaclass inherits from the root class
  }
  EXPECT_FALSE(this->classes.add_method(super, this->work, answer<4>));
  EXPECT_TRUE(this->classes.replace_method(super, this->work, answer<4>) == answer<3>);
  EXPECT_TRUE(this->classes.replace_method(sub, this->work, answer<5>) == nullptr);
  this->classes.add_category(sub, {.class_methods = {methods, 1}});
  EXPECT_TRUE(RT::send(x.get(), this->work) == 5 && RT::send(sub, this->work) == 1);
  EXPECT_EQ(RT::lookup_super(x.get(), sub, this->work)(), 4U);
  EXPECT_FATAL("unrecognized-selector", RT::lookup_super(x.get(), super, this->work)());
  EXPECT_EQ(RT::send(nullptr, this->work), 0U);
}

TYPED_TEST(ClassesTest, AMissIsRememberedUntilAChange) {
  Class* cls = this->define({.resolve_instance = [](Class* receiver, Selector) {
    note<'R'>(receiver);
    return true;
  }});
  this->classes.set_forward_handler([](Object* self, Selector, Word) -> Word {
    note<'F'>(RT::class_of(self));
    return 0;
  });
  const auto x = this->instance(cls);
  RT::send(x.get(), this->work);
  for (Selector grows : {&selectors::kHash, &selectors::kTypeId}) RT::send(x.get(), grows);
  RT::send(x.get(), this->work);
  EXPECT_EQ(this->log, "RFF");
  this->classes.add_method(cls, this->classes.selector("other"), answer<1>);
  RT::send(x.get(), this->work);
  RT::send(cls, this->work);  // the instance resolver is not the class's
  EXPECT_EQ(this->log, "RFFRFF");
}

TYPED_TEST(ClassesTest, ResolversAddMethodsAndTargetsTakeOver) {
  const Resolver resolve = [](Class* cls, Selector selector) {
    static_cast<typename RT::ClassRegistry*>(cls->context)
        ->add_method(RT::class_of(cls), selector, answer<8>);
    return false;
  };
  Class* target = this->classes.define({.resolve_class = resolve, .context = &this->classes});
  const Forwarder to_context = [](Object* self, Selector) {
    return static_cast<Object*>(RT::class_of(self)->context);
  };
  Class* proxy = this->classes.define(
      {.forward_instance = to_context, .context = static_cast<Object*>(target)});
  const Call call = RT::lookup(this->instance(proxy).get(), this->work);
  EXPECT_TRUE(call.receiver == target && call() == 8);
}

TYPED_TEST(ClassesTest, TaggedPointersHaveAClassWhileItsRegistryLives) {
  Object* x = make_tagged(3, 42);
  {
    typename RT::ClassRegistry classes;
    Class* cls = classes.define({});
    classes.add_method(cls, &selectors::kCopy, answer<7>);
    EXPECT_TRUE(classes.bind_tagged(3, cls) && !classes.bind_tagged(3, cls));
    EXPECT_TRUE(RT::is_member_of(x, cls) && RT::send(x, &selectors::kCopy) == 7);
  }
  EXPECT_FATAL("unrecognized-selector", RT::copy(x));
}

TYPED_TEST(ClassesTest, AFailedCategoryAddsNothing) {
  Class* cls = this->define({});
  this->classes.set_forward_handler(answer<0>);
  const auto x = this->instance(cls);
  const MethodSpec methods[] = {{this->work, answer<1>}};
  const auto add = [&] { this->classes.add_category(cls, {methods, methods}); };
  const auto absent = [&] { EXPECT_EQ(RT::send(x.get(), this->work), 0U); };
  EXPECT_GT(fail_each_allocation(add, absent), 0);
  EXPECT_EQ(RT::send(x.get(), this->work), 1U);
}

TYPED_TEST(ClassesTest, LookupsNeverGoBackWhileMethodsChange) {
  Class* super = this->define({});
  Class* sub = this->define({.superclass = super});
  this->classes.set_forward_handler(answer<0>);
  const auto x = this->instance(sub);
  for (int round = 0; round < 100; ++round) {
    const Selector selector = this->classes.selector(std::to_string(round));
    race(2, [&](int thread) {
      Word seen = 0;
      for (const Method method : {answer<1>, answer<2>, answer<3>}) {
        if (thread == 0) this->classes.replace_method(super, selector, method);
        const Word now = RT::send(x.get(), selector);
        EXPECT_GE(now, thread == 0 ? seen + 1 : seen);
        seen = now;
      }
    });
  }
}

TYPED_TEST(ClassesTest, OneCountOnBothSidesOfTheBridge) {
  using B = Bridge<TypeParam>;
  Class* cls = this->define({.destructor = [](Object* x) { note<'D'>(RT::class_of(x)); }});
  TypeRegistry<TypeParam> types(this->classes);
  Object* x = types.create(types.register_type({
      .bridged_class = cls,
      .init = [](Object* self) { note<'I'>(RT::class_of(self)); },
      .finalize = [](Object* self) { note<'F'>(RT::class_of(self)); },
  }));
  RT::retain(x);
  EXPECT_TRUE(B::cf_retain_count(x) == 2 && RT::retain_count(x) == 2 && RT::is_member_of(x, cls));
  {
    const auto owned = B::bridge_transfer(B::cf_retain(x));
    B::cf_release(B::bridge_retained(B::bridge(B::bridge(owned))));
    EXPECT_EQ(owned.retain_count(), 3U);
  }
  B::cf_release(x);
  EXPECT_EQ(this->log, "I");
  B::cf_release(x);
  EXPECT_EQ(this->log, "IF");
}

TYPED_TEST(ClassesTest, FunctionsAndMessagesMeetAcrossTheBridge) {
  using B = Bridge<TypeParam>;
  TypeRegistry<TypeParam> types(this->classes);
  EXPECT_EQ(types.create(2), nullptr);
  const TypeId plain_id = types.register_type({.name = "Plain"});
  const TypeId rich_id =
      types.register_type({.equal = [](Object*, Object*) { return true; },
                           .hash = [](Object*) -> Word { return 5; },
                           .describe = [](Object*) -> std::string { return "rich"; }});
  EXPECT_TRUE(plain_id == 2 && rich_id == 3 && types.register_type({}) == kInvalidTypeId);
  EXPECT_TRUE(types.create(kBaseTypeId) == nullptr && types.create(4) == nullptr);
  const auto held = {B::bridge_transfer(types.create(2)), B::bridge_transfer(types.create(3)),
                     B::bridge_transfer(types.create(3)), this->make_strong()};
  Object* plain = held.begin()[0].get();
  Object* rich = held.begin()[1].get();
  Object* twin = held.begin()[2].get();
  Object* foreign = held.begin()[3].get();

  EXPECT_TRUE(B::cf_type_id(foreign) == 1 && RT::send(rich, &selectors::kTypeId) == 3);
  EXPECT_TRUE(B::cf_hash(plain) == to_word(plain) && B::cf_hash(foreign) == to_word(foreign));
  EXPECT_TRUE(RT::send(rich, &selectors::kHash) == 5 && B::cf_describe(rich) == "rich");
  EXPECT_TRUE(B::cf_describe(plain)->starts_with("<Plain 0x") && !B::cf_describe(nullptr));
  EXPECT_TRUE(B::cf_describe(foreign)->starts_with("<Probe 0x"));
  EXPECT_TRUE(RT::send(rich, &selectors::kIsEqual, to_word(twin)) == 1 &&
              B::cf_equal(plain, plain));
  EXPECT_TRUE(!B::cf_equal(rich, plain) && !B::cf_equal(rich, foreign));
  this->classes.add_method(this->probe_class, &selectors::kIsEqual, answer<1>);
  EXPECT_TRUE(B::cf_equal(rich, foreign) && B::cf_equal(foreign, plain));
  EXPECT_FATAL("nil-argument", B::cf_equal(plain, nullptr));
  EXPECT_FATAL("nil-argument", B::cf_release(nullptr));
}

}  // namespace
}  // namespace refrace::rt::test
