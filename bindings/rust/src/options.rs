use std::any::Any;
use std::cell::Cell;
use std::ffi::CStr;
use std::fmt;
use std::ops::ControlFlow;
use std::os::raw::{c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::Arc;

use crate::call::c_text;
use crate::{sys, Result};

thread_local! {
    /// A progress closure's panic, held while C returns. The closure runs on the calling thread.
    static PANIC: Cell<Option<Box<dyn Any + Send>>> = Cell::default();
}

pub(crate) fn resume_panic() {
    if let Ok(Some(payload)) = PANIC.try_with(Cell::take) {
        panic::resume_unwind(payload);
    }
}

unsafe extern "C" fn tell<F>(context: *mut c_void, stage: *const c_char, fraction: f64) -> i32
where
    F: Fn(&str, f64) -> ControlFlow<()>,
{
    let closure = &*context.cast::<F>();
    let flow = panic::catch_unwind(AssertUnwindSafe(|| {
        resume_panic();
        closure(&CStr::from_ptr(stage).to_string_lossy(), fraction)
    }));
    match flow {
        Ok(flow) => flow.is_break().into(),
        Err(payload) => {
            // In a thread that is ending there is nowhere to hold it, and the call is cancelled.
            let _ = PANIC.try_with(|held| held.set(Some(payload)));
            1
        }
    }
}

/// Settings by key, and a progress closure that may borrow for `'a`.
///
/// One set can serve every call, each of which reads the keys that concern it.
pub struct Options<'a> {
    /// Null, which stands for the defaults, until something is set.
    pub(crate) raw: *mut sys::tenon_options,
    /// Keeps alive what C points to. Unlike a `Box`, an `Arc` may move while that pointer is held.
    progress: Option<Arc<dyn Send + Sync + 'a>>,
}

unsafe impl Send for Options<'_> {}
unsafe impl Sync for Options<'_> {}

impl<'a> Options<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self { raw: ptr::null_mut(), progress: None }
    }

    /// Sets a key, as in `("draws", 2000)`. Keys that stand for lists, such as `"quantity"`,
    /// collect their values, and the others keep the last.
    pub fn set(&mut self, key: &str, value: impl fmt::Display) -> Result<()> {
        let (key, value) = (c_text(key)?, c_text(&value.to_string())?);
        call!(tenon_options_set(self.allocated()?, key.as_ptr(), value.as_ptr()))
    }

    /// Does what [`set`](Self::set) does, in a chain of calls.
    pub fn with(mut self, key: &str, value: impl fmt::Display) -> Result<Self> {
        self.set(key, value).map(|()| self)
    }

    /// Has `closure` told the stage of each long call and the part that is done, from 0 to 1.
    ///
    /// It runs on the thread that made the call. `Break` ends the call with
    /// [`Cancelled`](crate::ErrorKind::Cancelled). A panic does not unwind through C: the call is
    /// cancelled, and the panic goes on once it has returned.
    pub fn with_progress<F>(mut self, closure: F) -> Result<Self>
    where
        F: Fn(&str, f64) -> ControlFlow<()> + Send + Sync + 'a,
    {
        let closure = Arc::new(closure);
        let context = Arc::as_ptr(&closure) as *mut c_void;
        call!(tenon_options_set_progress(self.allocated()?, Some(tell::<F>), context))?;
        self.progress = Some(closure);
        Ok(self)
    }

    fn allocated(&mut self) -> Result<*mut sys::tenon_options> {
        if self.raw.is_null() {
            call!(tenon_options_new(&mut self.raw))?;
        }
        Ok(self.raw)
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Options").finish_non_exhaustive()
    }
}

impl Drop for Options<'_> {
    fn drop(&mut self) {
        unsafe { sys::tenon_options_free(self.raw) }
    }
}
