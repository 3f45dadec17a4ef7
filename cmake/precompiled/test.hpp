// As driver.hpp, for tests. Working out how to print JSON alone takes GoogleTest two seconds.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "driver.hpp"

namespace refrace::precompiled {

inline void use_test_templates(const nlohmann::json& json, const std::string& text) {
  EXPECT_EQ(json, text);
  EXPECT_EQ(json, text.c_str());
  EXPECT_EQ(json, 1);
  EXPECT_EQ(json, true);
  EXPECT_LE(json, 1);
  EXPECT_EQ(text, json.dump());
  EXPECT_THAT(text, testing::HasSubstr("part"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("part")));
  EXPECT_THAT(std::vector{text}, testing::ElementsAre(text));
}

}  // namespace refrace::precompiled
