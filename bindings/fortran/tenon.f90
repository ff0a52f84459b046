! tenon: Bayesian longitudinal, survival, joint and basket-trial models, by INLA and by MCMC.
! Compile this one file with the program, and `use tenon`. README.md describes the interface.
include "src/c.f90"
include "src/base.f90"
include "src/settings.f90"
include "src/tables.f90"
include "src/reports.f90"
include "src/fits.f90"
include "src/models.f90"
include "src/simulation.f90"

module tenon
  use tenon_base, only: tenon_error, tenon_library_version, TENON_OK, TENON_INVALID_ARGUMENT, &
    TENON_INVALID_MODEL, TENON_INVALID_DATA, TENON_FILE_ERROR, TENON_LIMIT, TENON_MISMATCH, &
    TENON_NUMERICAL, TENON_CANCELLED, TENON_OUT_OF_MEMORY, TENON_INTERNAL, TENON_WRITE_FAILED
  use tenon_settings, only: tenon_options, tenon_progress
  use tenon_tables, only: tenon_table
  use tenon_reports, only: tenon_report
  use tenon_fits, only: tenon_fit, tenon_comparison, tenon_rank
  use tenon_models, only: tenon_model
  use tenon_simulation, only: tenon_simulator, tenon_design
  implicit none
end module tenon
