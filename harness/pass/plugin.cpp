// The compiler pass, which clang loads with -fpass-plugin. It puts the calls of
// <refrace/detail/events.hpp> into a target. See docs/assembly.md.
//
// Its parts are headers, since each file that reads LLVM's takes seconds to compile and to lint.
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "allocations.hpp"
#include "assembly/assembly.hpp"
#include "atomics.hpp"
#include "checked_functions.hpp"
#include "lone_accesses.hpp"
#include "plain_accesses.hpp"
#include "seen_code.hpp"
#include "volatiles.hpp"

namespace refrace::pass {
namespace {

// A module may come by twice, as bitcode that is compiled again or optimised when it is linked.
constexpr llvm::StringLiteral kDone = "refrace-instrumented";

std::vector<llvm::Function*> functions_to_instrument(llvm::Module& module) {
  // These run while the loader is still binding the hooks.
  llvm::SmallPtrSet<const llvm::Function*, 4> resolvers;
  for (const llvm::GlobalIFunc& chosen : module.ifuncs()) {
    resolvers.insert(chosen.getResolverFunction());
  }
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(kDone) || is_naked(function) ||
        resolvers.contains(&function) || function.getName().starts_with(kThunkPrefix)) {
      continue;
    }
    functions.push_back(&function);
  }
  return functions;
}

// What must be read from the functions as they were written.
void prepare(llvm::Module& module) {
  const std::vector<llvm::Function*> functions = functions_to_instrument(module);
  choose_checked_functions(module, functions);
  for (llvm::Function* function : functions) mark_lone_accesses(*function);
}

void instrument(llvm::Module& module) {
  const std::vector<llvm::Function*> functions = functions_to_instrument(module);
  for (llvm::Function* function : functions) split_large_volatiles(*function);
  const bool needs_barriers = llvm::any_of(functions, has_volatile_store);
  for (llvm::Function* function : functions) {
    const Sharing sharing(*function);
    lift_volatiles(*function, sharing);
    lift_atomics(*function);
    assembly::lift_assembly(*function, sharing);
    if (take_if_checked(*function)) PlainAccesses(sharing).announce(*function);
    announce_calls(*function, needs_barriers);
    let_allocations_fail(*function);
    mark_as_seen(*function);
    function->addFnAttr(kDone);
    // What was inferred of it is no longer so, and would mislead an optimiser at link time.
    function->removeFnAttr(llvm::Attribute::Memory);
    function->removeFnAttr(llvm::Attribute::NoSync);
  }
  mark_as_seen(module);
}

template <void (&Change)(llvm::Module&)>
struct Pass : llvm::PassInfoMixin<Pass<Change>> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    // No worker can load other code.
    if (module.getDataLayout().getPointerSize() != 8) return llvm::PreservedAnalyses::all();
    Change(module);
    llvm::PreservedAnalyses preserved = llvm::PreservedAnalyses::none();
    // It outlives none(), and knows which globals each function used to touch.
    preserved.abandon<llvm::GlobalsAA>();
    return preserved;
  }
  static bool isRequired() { return true; }
};

void add_passes(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, auto...) { passes.addPass(Pass<prepare>()); });
  // A plugin's comes before those of coverage and the sanitizers, and so sees none of their code.
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& passes, auto...) { passes.addPass(Pass<instrument>()); });
}

}  // namespace
}  // namespace refrace::pass

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "refrace", "1", refrace::pass::add_passes};
}
