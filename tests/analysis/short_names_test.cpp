#include "analysis/report/short_names.hpp"

#include <gmock/gmock.h>

#include <set>

namespace perfmill::test {
namespace {

using analysis::is_called;
using analysis::short_name;

constexpr const char* kSort =
    "std::__introsort_loop<__gnu_cxx::__normal_iterator<unsigned long*, std::vector<unsigned long, "
    "std::allocator<unsigned long> > >, long, __gnu_cxx::__ops::_Iter_less_iter>";

TEST(ShortNames, KeepTheFunctionAndAsManyArgumentsAsFit) {
  const std::vector<std::pair<std::string, std::string>> names{
      {"std::vector<int, std::allocator<int> >::push_back", "std::vector<int, std::allocator<int> >::push_back"},
      {kSort, "std::__introsort_loop<__normal_iterator<...>, long, _Iter_less_iter>"},
      {"core::ptr::drop_in_place<alloc::vec::Vec<rustc_middle::mir::syntax::StatementKind>>",
       "core::ptr::drop_in_place<Vec<StatementKind>>"},
      {"<rustc_middle::ty::context::TyCtxt as rustc_type_ir::interner::Interner>::mk_args_from_iter",
       "<TyCtxt as Interner>::mk_args_from_iter"},
      {"v8::internal::(anonymous namespace)::Parse(v8::internal::Isolate*, v8::internal::Handle<int>) const",
       "v8::internal::Parse"},
      {"llvm::cl::some_namespace::operator<< <llvm::raw_ostream, llvm::detail::IEEEFloat const&>",
       "llvm::cl::some_namespace::operator<< <raw_ostream, IEEEFloat const&>"},
      {"app::run(std::basic_string<char, std::char_traits<char> >)::{lambda(int)#1}::operator()",
       "app::run::{lambda#1}::operator()"},
      {"v8::internal::Handle<v8::internal::Object> v8::internal::JsonParser<unsigned char>::Parse<false> [clone "
       ".isra.0]",
       "v8::internal::JsonParser<unsigned char>::Parse<false>"},
      {"app::Key::operator<(app::Key const&, std::basic_string<char, std::char_traits<char> >) const &",
       "app::Key::operator<"},
      {"app::Key::operator->(app::Key const&, std::basic_string<char, std::char_traits<char> >) const",
       "app::Key::operator->"},
      {"std::enable_if<((2)>(1)), std::basic_string<char, std::char_traits<char> > >::type app::pick<2>(int)",
       "app::pick<2>"},
      {"one_long_namespace::another_long_namespace::a_third_long_namespace::Class::function",
       "...::another_long_namespace::a_third_long_namespace::Class::function"},
  };
  for (const auto& [name, shown] : names) {
    EXPECT_EQ(short_name(name), shown);
    EXPECT_TRUE(is_called(name, shown));
  }
}

TEST(ShortNames, LeaveOtherNamesWhole) {
  for (const std::string& name : {std::string(90, 'x'), "py::Parser.<lambda>:/usr/lib/" + std::string(70, 'x'),
                                  "a::b<" + std::string(80, 'x'), "a::b)" + std::string(80, 'x')}) {
    EXPECT_EQ(short_name(name), name);
  }
}

TEST(ShortNames, AreTakenWithoutArguments) {
  EXPECT_TRUE(is_called(kSort, "std::__introsort_loop"));
  EXPECT_TRUE(is_called("std::vector<int>::push_back", "std::vector::push_back"));
  EXPECT_FALSE(is_called(kSort, "__introsort_loop"));
  EXPECT_FALSE(is_called("", ""));
}

TEST(ShortNames, StayDistinctAndEachMeansOneFunction) {
  // So many that some of the short tags are equal.
  std::vector<std::string> names(1500);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = "f<T" + std::to_string(i) + std::string(80, 'x') + ">";
  const std::vector<std::string_view> views(names.begin(), names.end());
  const analysis::ShortNames shown(views);
  std::set<std::string_view> distinct;
  for (const std::string& name : names) distinct.insert(shown(name));
  EXPECT_EQ(distinct.size(), names.size());
  EXPECT_THAT(std::string(shown(names[7])), testing::StartsWith("f<...> #"));
  EXPECT_EQ(std::ranges::count_if(names, [&](const auto& name) { return is_called(name, shown(names[7])); }), 1);
}

}  // namespace
}  // namespace perfmill::test
