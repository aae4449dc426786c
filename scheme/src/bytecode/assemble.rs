//! Lays out instructions and their sites, and links them by address.

use std::ptr;

use smallvec::SmallVec;

use crate::machine::SiteHead;
use crate::machine::code::{Action, Code, Site, Slot, Source, Target, Version};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    Step(Target),
    Instruction(usize),
}

/// What a site says, before it has addresses.
pub(super) struct SitePlan<'a> {
    pub(super) step: usize,
    pub(super) live: &'a [u64],
    pub(super) action: Action,
    pub(super) arguments: SmallVec<[Source; 3]>,
    pub(super) operands: &'a [u16],
    pub(super) bytes: usize,
    pub(super) result: Slot,
}

#[derive(Default)]
pub(super) struct Assembler {
    pub(super) version: Version,
    /// How often a frame is resumed at one site before that is hot.
    resumptions: i32,
    jumps: Vec<(usize, Destination)>,
    /// For each site, its instruction, and where its mask and its operands begin.
    site_parts: Vec<[usize; 3]>,
}

impl Assembler {
    pub(super) fn new(heat: Option<isize>) -> Assembler {
        Assembler {
            resumptions: heat.map_or(i32::MAX, |heat| heat as i32),
            ..Assembler::default()
        }
    }

    /// The index of the next instruction.
    pub(super) fn here(&self) -> usize {
        self.version.instructions.len()
    }

    /// The next instruction is the first of `step`. Earlier steps that were fused get it too.
    pub(super) fn begin_step(&mut self, step: usize) {
        let here = self.here() as u32;
        self.version.starts.resize(step + 1, here);
    }

    /// Gives the last instruction a target.
    pub(super) fn aim(&mut self, destination: Destination) {
        self.jumps.push((self.here() - 1, destination));
    }

    /// Notes that other code may have run before the next instruction, which begins `step`.
    pub(super) fn may_resume(&mut self, step: usize) {
        self.version.resumptions.push((self.here(), step));
    }

    /// Gives the last instruction a site.
    pub(super) fn attach(&mut self, code: &Code, plan: SitePlan) {
        let instruction = self.here() - 1;
        let version = &mut self.version;
        (self.site_parts).push([instruction, version.masks.len(), version.operands.len()]);
        version.masks.extend(plan.live);
        version.operands.extend(plan.operands);
        let live_count: u16 = plan.live.iter().map(|word| word.count_ones() as u16).sum();
        let head = SiteHead {
            code: code.object,
            resume: ptr::null(),
            live: ptr::null(),
            operands: ptr::null(),
            bytes: plan.bytes as u32,
            operand_count: plan.operands.len() as u16,
            live_count,
            weight: crate::machine::frame_weight(code, usize::from(live_count)) as u16,
            frame_size: code.frame_size,
            result: plan.result,
            saw_flonum: false.into(),
            callee: 0.into(),
            native_resume: 0.into(),
            resumptions: self.resumptions.into(),
        };
        version.sites.push(Site {
            head,
            step: plan.step as Target,
            action: plan.action,
            arguments: plan.arguments,
            was_performed: false.into(),
            is_polymorphic: false.into(),
        });
    }

    pub(super) fn finish(self) -> Version {
        let mut version = self.version;
        version.instructions.shrink_to_fit();
        version.sites.shrink_to_fit();
        let base = version.instructions.as_ptr();
        for (index, destination) in self.jumps {
            let target = match destination {
                Destination::Step(step) => version.starts[step as usize] as usize,
                Destination::Instruction(index) => index,
            };
            version.instructions[index].first = base.wrapping_add(target) as usize;
            if version.is_branch(index) {
                [target, index + 1]
                    .into_iter()
                    .for_each(|way| version.watch(way));
            }
        }
        for (site, [index, mask, operands]) in version.sites.iter_mut().zip(self.site_parts) {
            site.head.resume = base.wrapping_add(index + 1);
            site.head.live = version.masks[mask..].as_ptr();
            site.head.operands = version.operands[operands..].as_ptr();
            version.instructions[index].second = ptr::from_mut(site) as usize;
        }
        version
    }
}
