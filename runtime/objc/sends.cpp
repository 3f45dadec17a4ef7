// The ways in which compiled code sends a message.
#include <unwind.h>

#include <cstddef>

#include "../src/method_cache.hpp"
#include "registry.hpp"

namespace refrace::objc {
namespace {

// The caller reads only the method, and does so at once.
struct FoundSlot {
  void* unused[4];
  rt::Method method;
};

const FoundSlot* as_slot(rt::Method method) {
  static constinit thread_local FoundSlot slot{};
  slot.method = method;
  return &slot;
}

struct Super {
  id receiver;
  Class start;
};

// It is called here, and not returned as a method, since only here is the receiver known: a result
// that is returned in memory moves the arguments along.
[[noreturn]] void reject(id receiver, SEL selector) {
  send_if_defined(receiver, Registry::the().does_not_recognize, rt::to_word(selector));
  rt::detail::reject_selector(receiver, selector, 0);
}

SEL required_selector(SEL selector) {
  if (selector == nullptr) rt::fatal(rt::Cause::NilArgument, "a message needs a selector");
  return Registry::the().interned(selector);
}

}  // namespace

rt::Call look_up(id receiver, SEL selector) {
  const rt::Call call = Messages::lookup(receiver, required_selector(selector));
  if (call.method == rt::detail::reject_selector) reject(call.receiver, call.selector);
  return call;
}

extern "C" {

// With -fobjc-legacy-dispatch. Forwarding changes the receiver.
const FoundSlot* objc_msg_lookup_sender(id* receiver, SEL selector, id /*sender*/) {
  const rt::Call call = look_up(*receiver, selector);
  *receiver = call.receiver;
  return as_slot(call.method);
}

// The caller keeps its receiver, so this cannot forward.
const FoundSlot* objc_slot_lookup_super(const Super* super, SEL given) {
  if (super->receiver == nullptr) return as_slot(rt::detail::return_zero);
  const SEL selector = required_selector(given);
  rt::detail::ensure_initialized(Messages::class_of(super->receiver)->non_meta);
  const rt::Method method = rt::detail::ClassTable::find_method(super->start, selector, true);
  if (method == nullptr) reject(super->receiver, selector);
  return as_slot(method);
}

// For objc_msgSend, which has its caller's registers at these two addresses.
[[gnu::used, gnu::visibility("hidden")]] rt::Method refrace_objc_look_up(id* receiver,
                                                                         SEL* selector) {
  const rt::Call call = look_up(*receiver, *selector);
  *receiver = call.receiver;
  *selector = call.selector;
  return call.method;
}

void objc_enumerationMutation(id collection) {
  rt::fatal(rt::Cause::MutatedCollection, object_getClassName(collection));
}

// Objective-C++ names this for the exceptions of C++, which are the only ones here.
_Unwind_Reason_Code __gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                         _Unwind_Exception*, _Unwind_Context*);
_Unwind_Reason_Code __gnustep_objcxx_personality_v0(int version, _Unwind_Action action,
                                                    _Unwind_Exception_Class kind,
                                                    _Unwind_Exception* exception,
                                                    _Unwind_Context* context) {
  return __gxx_personality_v0(version, action, kind, exception, context);
}

}  // extern "C"
}  // namespace refrace::objc

#ifdef __x86_64__

// What the assembly takes for granted.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // Class has members beside those of its base
struct refrace::rt::detail::SendLayout {
  static_assert(offsetof(SelectorName, interned) == 8 && offsetof(SelectorName, hash) == 16);
  static_assert(offsetof(Class, cache) == 96 && offsetof(Class, initialized) == 104);
  static_assert(offsetof(MethodCache, last_offset_) == 0 && offsetof(MethodCache, buckets_) == 8);
  static_assert(sizeof(MethodCache::Bucket) == 16 && offsetof(MethodCache::Bucket, method) == 8);
  static_assert(MethodCache::kRememberedMiss == 1);
};
#pragma GCC diagnostic pop

// ThreadSanitizer would not see the assembly's loads acquire what +initialize wrote.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define REFRACE_SEND_IN_CXX
#endif
#endif
#if defined(REFRACE_SEND_IN_CXX) || defined(__SANITIZE_THREAD__)
#define REFRACE_READS_CACHE "0"
#else
#define REFRACE_READS_CACHE "1"
#endif

// A send jumps to its method with every argument where the caller put it, so only r10 and r11 are
// free. The cache is read as MethodCache::get() does; on x86-64 a plain load is as strong as those.
// The method gets the interned selector.
asm(".set refrace_reads_cache, " REFRACE_READS_CACHE R"(
.macro refrace_send name, receiver, selector, on_nil
  .globl \name
  .type \name, @function
  .p2align 6
\name:
  .cfi_startproc
  test \receiver, \receiver
  jz 5f
.if refrace_reads_cache
  test $1, \receiver          # tagged
  jnz 4f
  mov (\receiver), %r10
  cmpb $0, 104(%r10)          # not initialized, or posing as another class
  je 4f
  mov 96(%r10), %r10
  test %r10, %r10
  jz 4f
  mov 8(\selector), %r11
  test %r11, %r11             # of a file that is not loaded
  jz 4f
  mov \selector, -8(%rsp)
  mov %r11, \selector
  mov 16(%r11), %r11
1:
  and (%r10), %r11
  add 8(%r10), %r11
  cmp (%r11), \selector
  jne 2f
  mov 8(%r11), %r11
  cmp $1, %r11                # cleared, or a remembered miss
  jbe 3f
  jmp *%r11
2:
  cmpq $0, (%r11)
  je 3f
  sub 8(%r10), %r11
  add $16, %r11
  jmp 1b
3:
  mov -8(%rsp), \selector
.endif
4:
  sub $200, %rsp
  .cfi_adjust_cfa_offset 200
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movaps %xmm\n, 16 * \n(%rsp)
  .endr
  .set refrace_at, 128
  .irp register, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %rax
  mov \register, refrace_at(%rsp)
  .set refrace_at, refrace_at + 8
  .endr
  mov \receiver, 184(%rsp)
  mov \selector, 192(%rsp)
  lea 184(%rsp), %rdi
  lea 192(%rsp), %rsi
  call refrace_objc_look_up
  mov %rax, %r11
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movaps 16 * \n(%rsp), %xmm\n
  .endr
  .set refrace_at, 128
  .irp register, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %rax
  mov refrace_at(%rsp), \register
  .set refrace_at, refrace_at + 8
  .endr
  mov 184(%rsp), \receiver
  mov 192(%rsp), \selector
  add $200, %rsp
  .cfi_adjust_cfa_offset -200
  jmp *%r11
5:
  xor %eax, %eax
  xor %edx, %edx
  xorps %xmm0, %xmm0
  xorps %xmm1, %xmm1
  \on_nil
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

.pushsection .text
refrace_send objc_msgSend, %rdi, %rsi
refrace_send objc_msgSend_fpret, %rdi, %rsi, fldz
refrace_send objc_msgSend_stret, %rsi, %rdx, "mov %rdi, %rax"
.popsection
.purgem refrace_send
)");

#endif
