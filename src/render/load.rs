//! Finds the heaviest stage, and lowers and restores its resolution under overload.

use std::{collections::HashMap, sync::Arc};

use wgpu::BufferUsages as Use;

use super::{Key, draws::Draw};
use crate::{
    gpu::{Gpu, pending::Mapping},
    param::Size,
};

/// Each step halves a stage's pixels.
pub const MAX_SHED_STEPS: usize = 4;
/// A stage under this share of the frame is not worth blurring.
const LEAST_SHARE: f64 = 0.05;
const FRAMES_BETWEEN_READINGS: u64 = 8;
/// A frame with more passes than this is estimated instead.
const MAX_STAMPS: u32 = 1024;

/// What the passes of the last frame that was measured cost, in any unit.
#[derive(Default)]
pub struct Load {
    stopwatch: Option<Stopwatch>,
    costs: HashMap<Option<Key>, f64>,
    /// Oldest first. A stage is here once for each step.
    shed: Vec<(Key, Arc<str>)>,
    ids: HashMap<Key, Arc<str>>,
    frame: u64,
}

struct Stopwatch {
    gpu: Gpu,
    stamps: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    reading: Option<Reading>,
}

/// Timestamps on their way back from the GPU.
struct Reading {
    stages: Vec<Option<Key>>,
    mapping: Mapping,
}

impl Load {
    /// Times passes on the GPU, where the device can.
    pub fn measured(gpu: &Gpu) -> Self {
        let stopwatch = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let ty = wgpu::QueryType::Timestamp;
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count: MAX_STAMPS };
            let bytes = u64::from(MAX_STAMPS * wgpu::QUERY_SIZE);
            Stopwatch {
                gpu: gpu.clone(),
                stamps: gpu.create(|device| device.create_query_set(&descriptor)),
                resolved: gpu.buffer(bytes, Use::QUERY_RESOLVE | Use::COPY_SRC),
                readable: gpu.buffer(bytes, Use::MAP_READ | Use::COPY_DST),
                reading: None,
            }
        });
        Self { stopwatch, ..Self::default() }
    }

    /// The size that a stage draws at.
    pub fn size(&self, stage: Key, canvas: Size) -> Size {
        let steps = self.steps(stage);
        let side = |side: u32| (f64::from(side) * 0.5_f64.powf(steps as f64 / 2.0)).ceil() as u32;
        Size::new(side(canvas.width), side(canvas.height))
    }

    fn steps(&self, stage: Key) -> usize {
        self.shed.iter().filter(|(key, _)| *key == stage).count()
    }

    pub fn shed(&mut self) -> Option<Arc<str>> {
        let least = LEAST_SHARE * self.costs.values().sum::<f64>();
        let (key, cost) = (self.costs.iter())
            .filter_map(|(key, cost)| Some(((*key)?, *cost)))
            .filter(|(key, cost)| {
                *cost > least && self.steps(*key) < MAX_SHED_STEPS && self.ids.contains_key(key)
            })
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let id = Arc::clone(&self.ids[&key]);
        self.costs.insert(Some(key), cost / 2.0);
        self.shed.push((key, Arc::clone(&id)));
        Some(id)
    }

    pub fn restore(&mut self) -> Option<Arc<str>> {
        self.shed.pop().map(|(_, id)| id)
    }

    /// Learns which stages there are now, and forgets the others.
    pub fn follow(&mut self, ids: HashMap<Key, Arc<str>>) {
        self.shed.retain(|(key, _)| ids.contains_key(key));
        self.ids = ids;
    }

    /// Has `encode` put each draw into `commands`, and now and then measures them. Returns whether
    /// [`Load::submitted`] must follow the submit.
    pub fn encode(
        &mut self,
        commands: &mut wgpu::CommandEncoder,
        draws: &[Draw],
        mut encode: impl FnMut(&mut wgpu::CommandEncoder, usize),
    ) -> bool {
        if let Some(costs) = self.stopwatch.as_mut().and_then(Stopwatch::collect) {
            self.costs = costs;
        }
        let is_due = self.frame.is_multiple_of(FRAMES_BETWEEN_READINGS);
        self.frame += 1;
        let able = self.stopwatch.as_ref().filter(|_| draws.len() < MAX_STAMPS as usize);
        if is_due && (able.is_none() || self.costs.is_empty()) {
            let estimate =
                |draw: &Draw| (draw.target.size().pixels() * (draw.pipeline.length as u64 + 1)) as f64;
            self.costs = totals(draws.iter().map(|draw| (draw.stage, estimate(draw))));
        }
        let timing = able.filter(|stopwatch| is_due && stopwatch.reading.is_none());
        for index in 0..=draws.len() {
            if let Some(stopwatch) = timing {
                commands.write_timestamp(&stopwatch.stamps, index as u32);
            }
            if index < draws.len() {
                encode(commands, index);
            }
        }
        if let Some(Stopwatch { stamps, resolved, readable, .. }) = timing {
            commands.resolve_query_set(stamps, 0..draws.len() as u32 + 1, resolved, 0);
            commands.copy_buffer_to_buffer(resolved, 0, readable, 0, resolved.size());
        }
        timing.is_some()
    }

    pub fn submitted(&mut self, draws: &[Draw]) {
        if let Some(stopwatch) = &mut self.stopwatch {
            let stages = draws.iter().map(|draw| draw.stage).collect();
            stopwatch.reading = Some(Reading { stages, mapping: Mapping::new(&stopwatch.gpu) });
        }
    }
}

impl Stopwatch {
    /// The costs, once the GPU has returned them. Never waits.
    fn collect(&mut self) -> Option<HashMap<Option<Key>, f64>> {
        let Reading { stages, .. } =
            self.reading.take_if(|reading| reading.mapping.outcome(&self.readable) == Some(true))?;
        let stamps: Vec<u64> = bytemuck::pod_collect_to_vec(&self.readable.slice(..).get_mapped_range());
        self.readable.unmap();
        Some(totals(
            stages.into_iter().zip(stamps.windows(2).map(|pair| pair[1].saturating_sub(pair[0]) as f64)),
        ))
    }
}

fn totals(costs: impl Iterator<Item = (Option<Key>, f64)>) -> HashMap<Option<Key>, f64> {
    let mut totals = HashMap::new();
    costs.for_each(|(stage, cost)| *totals.entry(stage).or_default() += cost);
    totals
}
