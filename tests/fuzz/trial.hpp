// Builds model files on one small trial.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.hpp"

namespace tenon::fuzz {

inline constexpr std::string_view kTrial = R"(id,site,arm,t,y,n,p,start,end,dead
a,1,old,0,9.6,0,0.2,0,2.4,1
a,1,old,1,10.3,2,0.4,0,2.4,1
a,1,old,2,8.1,1,0.5,0,2.4,1
b,1,new,0,7.5,3,0.9,0,3.5,0
b,1,new,1.5,7.9,0,0.1,0,3.5,0
c,2,old,0,11.2,5,0.3,0.5,4.1,1
c,2,old,3,12.8,1,0.7,0.5,4.1,1
d,2,new,0,6.4,2,0.6,1,1.7,1
e,3,HER2+,0,5.5,4,0.8,0,5,0
e,3,HER2+,4,5.9,0,0.25,0,5,0
)";

// A semicolon in `ending` stands for a line end, so that a seed takes one line.
inline void build_model(std::string_view beginning, std::string ending) {
  static const std::vector<Table> tables{Table::from_csv("trial", std::string(kTrial))};
  std::ranges::replace(ending, ';', '\n');
  const Model model(Spec::from_text(std::string(beginning) + ending), tables);
  const ParameterMap& map = model.parameter_map();
  Natural natural = map.make_natural();
  map.forward(map.initial_point(), natural);
  std::vector<double> values(map.parameters().size());
  map.report(map.initial_point(), natural, values);
}

}  // namespace tenon::fuzz
