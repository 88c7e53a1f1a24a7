//! A Vulkan driver that is lavapipe with a graphics card's habits. `mod.rs` compiles it on its own.
//!
//! It calls itself a discrete GPU, makes FIFO swapchains wait for a 60 Hz vsync, and loses the
//! device once the file `lose-device` appears in the working folder.

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    mem::transmute,
    sync::{
        LazyLock,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

type Handle = *mut c_void;
type Lookup = unsafe extern "C" fn(Handle, *const c_char) -> usize;

const REFRESH_NANOS: u128 = 16_666_667;
const DEVICE_LOST: i32 = -4;
const DISCRETE_GPU: u32 = 2;
const FIFO: u32 = 2;
/// Places in `VkPhysicalDeviceProperties`, its `2`, and `VkSwapchainCreateInfoKHR`, in 32-bit words.
const DEVICE_TYPE: usize = 4;
const PROPERTIES: usize = 4;
const PRESENT_MODE: usize = 22;

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> Handle;
    fn dlsym(library: Handle, name: *const c_char) -> usize;
}

static IS_LOST: AtomicBool = AtomicBool::new(false);
static FIFO_SWAPCHAIN: AtomicU64 = AtomicU64::new(0);
static FIRST_VSYNC: LazyLock<Instant> = LazyLock::new(Instant::now);

fn lavapipe(name: &CStr) -> usize {
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), 1), name.as_ptr()) }
}

/// Wraps Vulkan functions. Each body sees its arguments, and lavapipe's function as `$real`.
macro_rules! wrap {
    ($($names:pat => |$real:ident $(, $argument:ident: $kind:ty)*| -> $result:ty $body:block)*) => {
        fn wrapped(name: *const c_char, found: usize) -> usize {
            match unsafe { CStr::from_ptr(name) }.to_bytes() {
                _ if found == 0 => 0,
                $($names => {
                    static REAL: AtomicUsize = AtomicUsize::new(0);
                    unsafe extern "C" fn wrapper($($argument: $kind),*) -> $result {
                        unsafe {
                            let $real: unsafe extern "C" fn($($kind),*) -> $result = transmute(REAL.load(SeqCst));
                            $body
                        }
                    }
                    REAL.store(found, SeqCst);
                    wrapper as *const () as usize
                })*
                _ => found,
            }
        }
    };
}

wrap! {
    b"vkGetDeviceProcAddr" => |real, device: Handle, name: *const c_char| -> usize {
        wrapped(name, real(device, name))
    }
    b"vkGetPhysicalDeviceProperties2" | b"vkGetPhysicalDeviceProperties2KHR" => |real, card: Handle, out: *mut u32| -> () {
        real(card, out);
        *out.add(PROPERTIES + DEVICE_TYPE) = DISCRETE_GPU;
    }
    b"vkCreateSwapchainKHR" => |real, device: Handle, info: *const u32, allocator: Handle, out: *mut u64| -> i32 {
        let result = real(device, info, allocator, out);
        if *info.add(PRESENT_MODE) == FIFO {
            FIFO_SWAPCHAIN.store(*out, SeqCst);
        }
        result
    }
    b"vkAcquireNextImageKHR" => |real, device: Handle, chain: u64, timeout: u64, semaphore: u64, fence: u64, index: Handle| -> i32 {
        if chain == FIFO_SWAPCHAIN.load(SeqCst) {
            let wait = REFRESH_NANOS - FIRST_VSYNC.elapsed().as_nanos() % REFRESH_NANOS;
            std::thread::sleep(Duration::from_nanos(wait as u64));
        }
        real(device, chain, timeout, semaphore, fence, index)
    }
    b"vkQueueSubmit" => |real, queue: Handle, count: u32, submits: Handle, fence: u64| -> i32 {
        IS_LOST.fetch_or(std::fs::remove_file("lose-device").is_ok(), SeqCst);
        if IS_LOST.load(SeqCst) { DEVICE_LOST } else { real(queue, count, submits, fence) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: Handle, name: *const c_char) -> usize {
    unsafe {
        wrapped(name, transmute::<usize, Lookup>(lavapipe(c"vk_icdGetInstanceProcAddr"))(instance, name))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> i32 {
    let negotiate = lavapipe(c"vk_icdNegotiateLoaderICDInterfaceVersion");
    unsafe { transmute::<usize, unsafe extern "C" fn(*mut u32) -> i32>(negotiate)(version) }
}
