//! `std::sync::Arc` behind C functions, for rust_arc.cpp. Each handle crosses as the pointer that
//! `into_raw` gives. `Arc` is generic, so its atomics are compiled, and instrumented, in this crate.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::sync::{Arc, Weak};

extern "C" {
    fn rust_arc_build_payload(storage: *mut c_void, token: u64);
    fn rust_arc_destroy_payload(storage: *mut c_void);
}

/// Room for a `refrace::Payload`, which C++ builds and destroys in place.
#[repr(C)]
struct Value(Cell<u64>);

// SAFETY: only the harness touches the payload, and it writes only when `get_mut` allows.
unsafe impl Sync for Value {}

thread_local! {
    static PANICS: Cell<*const Value> = const { Cell::new(std::ptr::null()) };
}

impl Drop for Value {
    fn drop(&mut self) {
        // SAFETY: `rust_arc_new` built a payload here.
        unsafe { rust_arc_destroy_payload(self.0.as_ptr().cast()) };
        if std::ptr::eq(PANICS.with(Cell::get), self) {
            resume_unwind(Box::new(()));
        }
    }
}

// Every function below needs a pointer from `into_raw` of the matching type, still owned.

unsafe fn strong(raw: *const Value) -> ManuallyDrop<Arc<Value>> {
    ManuallyDrop::new(Arc::from_raw(raw))
}

unsafe fn weak(raw: *const Value) -> ManuallyDrop<Weak<Value>> {
    ManuallyDrop::new(Weak::from_raw(raw))
}

#[no_mangle]
unsafe extern "C" fn rust_arc_new(token: u64) -> *const Value {
    let arc = Arc::new(Value(Cell::new(0)));
    rust_arc_build_payload(arc.0.as_ptr().cast(), token);
    Arc::into_raw(arc)
}

#[no_mangle]
unsafe extern "C" fn rust_arc_clone(raw: *const Value) {
    Arc::increment_strong_count(raw);
}

#[no_mangle]
unsafe extern "C" fn rust_arc_drop(raw: *const Value) {
    drop(Arc::from_raw(raw));
}

#[no_mangle]
unsafe extern "C" fn rust_arc_drop_panicking(raw: *const Value) {
    let outer = PANICS.with(|panics| panics.replace(raw));
    drop(catch_unwind(AssertUnwindSafe(|| drop(Arc::from_raw(raw)))));
    PANICS.with(|panics| panics.set(outer));
}

#[no_mangle]
unsafe extern "C" fn rust_arc_is_unique(raw: *const Value) -> bool {
    Arc::get_mut(&mut strong(raw)).is_some()
}

#[no_mangle]
unsafe extern "C" fn rust_arc_strong_count(raw: *const Value) -> usize {
    Arc::strong_count(&strong(raw))
}

#[no_mangle]
unsafe extern "C" fn rust_arc_downgrade(raw: *const Value) -> *const Value {
    Arc::downgrade(&strong(raw)).into_raw()
}

#[no_mangle]
unsafe extern "C" fn rust_weak_upgrade(raw: *const Value) -> *const Value {
    weak(raw).upgrade().map_or(std::ptr::null(), Arc::into_raw)
}

#[no_mangle]
unsafe extern "C" fn rust_weak_clone(raw: *const Value) {
    std::mem::forget(Weak::clone(&weak(raw)));
}

#[no_mangle]
unsafe extern "C" fn rust_weak_drop(raw: *const Value) {
    drop(Weak::from_raw(raw));
}
