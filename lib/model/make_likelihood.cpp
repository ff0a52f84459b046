#include "model/make_likelihood.hpp"

#include "model/event/event.hpp"
#include "model/longitudinal.hpp"
#include "model/responses.hpp"

namespace tenon {

Likelihood make_likelihood(const Structure& structure, const Data& data) {
  Likelihood likelihood;
  likelihood.subjects = data.subjects;
  likelihood.constant.resize(data.subjects);
  for (int o = 0; o < static_cast<int>(structure.outcomes.size()); ++o) {
    if (structure.outcomes[o].event)
      add_event(structure, data, o, likelihood);
    else
      add_responses(structure.outcomes[o].response, read_responses(structure, data, o),
                    make_predictors(structure, o, data.dataset.outcomes[o].frame), likelihood);
  }
  return likelihood;
}

}  // namespace tenon
