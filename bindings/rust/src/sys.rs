//! The declarations of `tenon.h`, which documents them.
#![allow(non_camel_case_types)]

use std::os::raw::{c_char, c_void};

macro_rules! opaque {
    ($($name:ident)*) => {$(
        #[repr(C)]
        pub struct $name([u8; 0]);
    )*};
}

opaque!(tenon_error tenon_options tenon_table tenon_model tenon_fit tenon_comparison);
opaque!(tenon_simulator tenon_design tenon_report);

pub type tenon_progress = Option<unsafe extern "C" fn(*mut c_void, *const c_char, f64) -> i32>;

pub const TENON_OK: i32 = 0;
pub const TENON_NUMBERS: i32 = 0;

extern "C" {
    pub fn tenon_version() -> *const c_char;
    pub fn tenon_error_status(error: *const tenon_error) -> i32;
    pub fn tenon_error_message(error: *const tenon_error) -> *const c_char;
    pub fn tenon_error_place(error: *const tenon_error, field: *const c_char) -> *const c_char;
    pub fn tenon_error_free(error: *mut tenon_error);
    pub fn tenon_options_new(options: *mut *mut tenon_options, error: *mut *mut tenon_error)
        -> i32;
    pub fn tenon_options_set(
        options: *mut tenon_options,
        key: *const c_char,
        value: *const c_char,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_options_set_progress(
        options: *mut tenon_options,
        callback: tenon_progress,
        context: *mut c_void,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_options_free(options: *mut tenon_options);
    pub fn tenon_table_new(
        name: *const c_char,
        table: *mut *mut tenon_table,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_read(
        name: *const c_char,
        path: *const c_char,
        table: *mut *mut tenon_table,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_add_numbers(
        table: *mut tenon_table,
        column: *const c_char,
        values: *const f64,
        rows: i64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_add_text(
        table: *mut tenon_table,
        column: *const c_char,
        values: *const *const c_char,
        rows: i64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_size(
        table: *const tenon_table,
        rows: *mut i64,
        columns: *mut i64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_column(
        table: *const tenon_table,
        index: i64,
        name: *mut *const c_char,
        kind: *mut i32,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_get_numbers(
        table: *const tenon_table,
        column: *const c_char,
        values: *mut f64,
        capacity: i64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_get_text(
        table: *const tenon_table,
        column: *const c_char,
        values: *mut *const c_char,
        capacity: i64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_table_free(table: *mut tenon_table);
    pub fn tenon_model_read(
        path: *const c_char,
        tables: *const *const tenon_table,
        count: i64,
        options: *const tenon_options,
        model: *mut *mut tenon_model,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_model_parse(
        text: *const c_char,
        tables: *const *const tenon_table,
        count: i64,
        options: *const tenon_options,
        model: *mut *mut tenon_model,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_model_rebuild(
        model: *const tenon_model,
        tables: *const *const tenon_table,
        count: i64,
        options: *const tenon_options,
        rebuilt: *mut *mut tenon_model,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_model_free(model: *mut tenon_model);
    pub fn tenon_fit_new(
        model: *const tenon_model,
        options: *const tenon_options,
        fit: *mut *mut tenon_fit,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_extend(
        fit: *const tenon_fit,
        options: *const tenon_options,
        extended: *mut *mut tenon_fit,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_import(
        tables: *const *const tenon_table,
        count: i64,
        options: *const tenon_options,
        fit: *mut *mut tenon_fit,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_write(
        fit: *const tenon_fit,
        options: *const tenon_options,
        path: *const c_char,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_read(
        path: *const c_char,
        options: *const tenon_options,
        fit: *mut *mut tenon_fit,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_encode(
        fit: *const tenon_fit,
        options: *const tenon_options,
        bytes: *mut c_void,
        capacity: i64,
        size: *mut i64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_decode(
        bytes: *const c_void,
        size: i64,
        options: *const tenon_options,
        fit: *mut *mut tenon_fit,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_marginal(
        fit: *const tenon_fit,
        quantity: *const c_char,
        function: *const c_char,
        points: *const f64,
        count: i64,
        values: *mut f64,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_free(fit: *mut tenon_fit);
    pub fn tenon_comparison_new(
        fit: *const tenon_fit,
        reference: *const tenon_fit,
        options: *const tenon_options,
        comparison: *mut *mut tenon_comparison,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_comparison_free(comparison: *mut tenon_comparison);
    pub fn tenon_simulator_read(
        model: *const c_char,
        study: *const c_char,
        tables: *const *const tenon_table,
        count: i64,
        fit: *const tenon_fit,
        options: *const tenon_options,
        simulator: *mut *mut tenon_simulator,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_simulator_parse(
        model: *const c_char,
        study: *const c_char,
        tables: *const *const tenon_table,
        count: i64,
        fit: *const tenon_fit,
        options: *const tenon_options,
        simulator: *mut *mut tenon_simulator,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_simulator_run(
        simulator: *const tenon_simulator,
        options: *const tenon_options,
        directory: *const c_char,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_simulator_free(simulator: *mut tenon_simulator);
    pub fn tenon_design_read(
        path: *const c_char,
        tables: *const *const tenon_table,
        count: i64,
        fit: *const tenon_fit,
        options: *const tenon_options,
        design: *mut *mut tenon_design,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_design_parse(
        text: *const c_char,
        tables: *const *const tenon_table,
        count: i64,
        fit: *const tenon_fit,
        options: *const tenon_options,
        design: *mut *mut tenon_design,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_design_run(
        design: *const tenon_design,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_design_shard(
        design: *const tenon_design,
        shard: i64,
        shards: i64,
        options: *const tenon_options,
        path: *const c_char,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_design_merge(
        design: *const tenon_design,
        paths: *const *const c_char,
        count: i64,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_design_free(design: *mut tenon_design);
    pub fn tenon_model_report(
        model: *const tenon_model,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_report(
        fit: *const tenon_fit,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_check(
        fit: *const tenon_fit,
        check: *const c_char,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_predict(
        fit: *const tenon_fit,
        tables: *const *const tenon_table,
        count: i64,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_score(
        fit: *const tenon_fit,
        tables: *const *const tenon_table,
        count: i64,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_fit_rank(
        fits: *const *const tenon_fit,
        names: *const *const c_char,
        count: i64,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_comparison_report(
        comparison: *const tenon_comparison,
        options: *const tenon_options,
        report: *mut *mut tenon_report,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_report_table(
        report: *const tenon_report,
        part: *const c_char,
        table: *mut *mut tenon_table,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_report_render(
        report: *const tenon_report,
        part: *const c_char,
        format: *const c_char,
        text: *mut *const c_char,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_report_write(
        report: *const tenon_report,
        part: *const c_char,
        format: *const c_char,
        path: *const c_char,
        error: *mut *mut tenon_error,
    ) -> i32;
    pub fn tenon_report_free(report: *mut tenon_report);
}
