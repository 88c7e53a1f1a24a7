//! A device for work beside the show, whose compiling cannot lock the show's own.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Gpu, Lender};

impl Gpu {
    /// Opening a device stalls a card's others for frames on end, so a card's is kept and shared.
    /// A software driver's is not, since its memory is the program's.
    pub fn aside() -> anyhow::Result<Self> {
        static KEPT: Mutex<Option<Gpu>> = Mutex::new(None);
        let mut kept = KEPT.lock();
        let gpu = kept.take().filter(|gpu| gpu.lost().is_none()).map_or_else(Self::headless, Ok)?;
        *kept = Some(gpu.clone()).filter(|gpu| !gpu.is_software());
        Ok(Self { lender: Arc::new(Loan(gpu.clone())), ..gpu })
    }
}

struct Loan(Gpu);

impl Lender for Loan {
    fn device(&self) -> &wgpu::Device {
        self.0.device()
    }

    fn queue(&self) -> &wgpu::Queue {
        self.0.queue()
    }
}

/// Only a poll frees what a borrower has dropped.
impl Drop for Loan {
    fn drop(&mut self) {
        _ = self.0.catch(|| self.device().poll(wgpu::Maintain::Poll));
    }
}
