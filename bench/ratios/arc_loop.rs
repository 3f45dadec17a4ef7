//! The whole loop is in Rust, so that `Arc` is inlined as it is in a Rust program.

use std::hint::black_box;
use std::sync::Arc;

#[no_mangle]
extern "C" fn rust_arc_clone_drop(times: u64) {
    let arc: Arc<u64> = black_box(Arc::new(1));
    for _ in 0..times {
        let copy = Arc::clone(&arc);
        black_box(Arc::as_ptr(&copy));
    }
}
