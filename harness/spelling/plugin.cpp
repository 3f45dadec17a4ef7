// A plugin for clang's front end, which refuses an adapter with a misspelt member. The capability
// would otherwise go unchecked, in silence. A header cannot do this: C++ lists no class's members.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <set>

#include "closeness.hpp"

namespace refrace::spelling {
namespace {

using Names = std::set<llvm::StringRef>;

template <class Kind>
const Kind* find_in(const clang::DeclContext* scope, llvm::StringRef name) {
  if (scope == nullptr) return nullptr;
  return scope->lookup(&scope->getParentASTContext().Idents.get(name)).find_first<Kind>();
}

// Neither a counter nor other state can be meant as a function or a constant.
bool is_state(const clang::NamedDecl& member) {
  return llvm::isa<clang::VarDecl, clang::FieldDecl>(member) &&
         !llvm::cast<clang::ValueDecl>(member).getType().isConstQualified();
}

void check_member(const clang::NamedDecl& member) {
  const clang::NamedDecl& meaning = *member.getUnderlyingDecl();
  if (is_state(meaning)) return;
  const bool is_type =
      llvm::isa<clang::TypeDecl, clang::ClassTemplateDecl, clang::TypeAliasTemplateDecl>(meaning);
  const char* intended = intended_member(member.getName(), is_type ? Sort::Type : Sort::Value);
  if (intended == nullptr) return;
  clang::DiagnosticsEngine& diagnostics = member.getASTContext().getDiagnostics();
  const unsigned message = diagnostics.getCustomDiagID(
      clang::DiagnosticsEngine::Error,
      "refrace: unknown member `%0`: did you mean `%1`? If it is a helper, rename it or make it "
      "private");
  diagnostics.Report(member.getLocation(), message) << member.getName() << intended;
}

// With the enumerators that it lets out. A using-declaration counts by what it brings in.
std::vector<const clang::NamedDecl*> own_members(const clang::DeclContext& scope) {
  std::vector<const clang::NamedDecl*> members;
  for (const clang::Decl* declaration : scope.decls()) {
    if (const auto* list = llvm::dyn_cast<clang::EnumDecl>(declaration)) {
      if (!list->isScoped()) llvm::append_range(members, list->enumerators());
    }
    const auto* member = llvm::dyn_cast<clang::NamedDecl>(declaration);
    if (member == nullptr || member->getIdentifier() == nullptr) continue;
    if (llvm::isa<clang::UsingShadowDecl>(member) ||
        !(member->isImplicit() || llvm::isa<clang::UsingDecl>(member))) {
      members.push_back(member);
    }
  }
  return members;
}

// `hidden` are the names that the classes derived from this one declare.
void check_class(const clang::CXXRecordDecl* type, Names hidden) {
  if (type == nullptr || !type->hasDefinition()) return;
  const std::vector<const clang::NamedDecl*> members = own_members(*type->getDefinition());
  for (const clang::NamedDecl* member : members) {
    if (member->getAccess() == clang::AS_public && hidden.insert(member->getName()).second) {
      check_member(*member);
    }
  }
  for (const clang::NamedDecl* member : members) hidden.insert(member->getName());
  for (const clang::CXXBaseSpecifier& base : type->bases()) {
    if (base.getAccessSpecifier() == clang::AS_public) {
      check_class(base.getType()->getAsCXXRecordDecl(), hidden);
    }
  }
}

class AdapterFinder : public clang::ASTConsumer {
  // REFRACE_TARGET calls refrace::detail::bind<Adapter>.
  void HandleTranslationUnit(clang::ASTContext& unit) override {
    const auto* ours = find_in<clang::NamespaceDecl>(unit.getTranslationUnitDecl(), "refrace");
    const auto* detail = find_in<clang::NamespaceDecl>(ours, "detail");
    const auto* bind = find_in<clang::FunctionTemplateDecl>(detail, "bind");
    if (bind == nullptr) return;
    for (const clang::FunctionDecl* bound : bind->specializations()) {
      const clang::QualType adapter = bound->getTemplateSpecializationArgs()->get(0).getAsType();
      check_class(adapter->getAsCXXRecordDecl(), {});
    }
  }
};

class SpellingCheck : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<AdapterFinder>();
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }
  // Before code generation, which an error then skips, and which frees the syntax tree.
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<SpellingCheck> kRegistered(
    "refrace-spelling", "Refuses an adapter's misspelt members");

}  // namespace
}  // namespace refrace::spelling
