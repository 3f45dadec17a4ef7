// A plugin for clang-tidy, which keeps its checks out of library headers, as clangd does. They
// report nothing there, but one that asks for a node's parent has the whole syntax tree loaded and
// walked, which takes half of the time for a file with precompiled headers.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

class ScopeSetter : public clang::ASTConsumer {
  void HandleTranslationUnit(clang::ASTContext& unit) override {
    std::vector<clang::Decl*> ours;
    for (clang::Decl* declaration : unit.getTranslationUnitDecl()->decls()) {
      const clang::SourceLocation place = declaration->getLocation();
      if (place.isValid() && !unit.getSourceManager().isInSystemHeader(place)) {
        ours.push_back(declaration);
      }
    }
    unit.setTraversalScope(ours);
  }
};

class LintScope : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<LintScope> kRegistered(
    "refrace-lint-scope", "Keeps clang-tidy's checks out of library headers");

}  // namespace
