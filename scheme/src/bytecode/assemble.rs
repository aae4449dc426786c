//! Lays out instructions and their sites, and links them by address.

use std::ptr;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::Code;
use super::opcodes::{OPCODES, Op, VARIANTS};
use super::site::{Action, Site, Source};
use super::steps::{Slot, Target};
use crate::heap::Cell;
use crate::machine::{Instruction, SiteHead};

unsafe extern "C" {
    /// The address of each variant of each opcode's handler.
    safe static ms_handlers: [[usize; VARIANTS]; OPCODES.len()];
}

pub(super) fn instruction(op: Op, variant: usize, operands: [u16; 4], first: usize) -> Instruction {
    Instruction {
        run: ms_handlers[op as usize][variant],
        operands,
        first,
        second: 0,
    }
}

/// The opcode and variant of an instruction.
pub(crate) fn decode(instruction: &Instruction) -> Option<(Op, usize)> {
    static BY_HANDLER: LazyLock<FxHashMap<usize, (Op, usize)>> = LazyLock::new(|| {
        let variants = |(entry, row): (&(Op, _, _), &'static [usize; VARIANTS])| {
            let op = entry.0;
            (row.iter().enumerate()).map(move |(variant, &run)| (run, (op, variant)))
        };
        OPCODES
            .iter()
            .zip(&ms_handlers)
            .flat_map(variants)
            .collect()
    });
    BY_HANDLER.get(&instruction.run).copied()
}

/// One choice of instructions for a clause. Its parts point into each other, and so never grow once
/// it is finished.
#[derive(Default)]
pub(super) struct Version {
    pub(super) instructions: Vec<Instruction>,
    pub(super) sites: Vec<Site>,
    masks: Vec<u64>,
    operands: Vec<u16>,
    /// The first instruction of each step.
    pub(super) starts: Vec<u32>,
    /// The instructions at which a frame can go on after other code has run, and their steps.
    resumptions: Vec<(usize, usize)>,
    /// Whether each step depends on the value of its callee.
    pub(super) inlined: Vec<bool>,
    /// The variables that those values came from, unless they are sealed.
    pub(super) assumed: Vec<Cell>,
}

impl Version {
    pub(super) fn size(&self) -> usize {
        size_of_val(&self.instructions[..])
            + size_of_val(&self.sites[..])
            + size_of_val(&self.masks[..])
    }

    /// Makes every frame that is in this version go on in `newer`. A call that is in progress reads
    /// neither of the words that the jump takes.
    pub(super) fn forward_to(&mut self, newer: &Version) {
        for &(index, step) in &self.resumptions {
            let target = &raw const newer.instructions[newer.starts[step] as usize];
            let jump = instruction(Op::Jump, 0, [0; 4], target as usize);
            let stale = &mut self.instructions[index];
            (stale.run, stale.first) = (jump.run, jump.first);
        }
    }
}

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

    pub(super) fn push(&mut self, instruction: Instruction) {
        self.version.instructions.push(instruction);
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
        let head = SiteHead {
            code: code.object,
            resume: ptr::null(),
            live: ptr::null(),
            operands: ptr::null(),
            bytes: plan.bytes as u32,
            operand_count: plan.operands.len() as u16,
            live_count: plan.live.iter().map(|word| word.count_ones() as u16).sum(),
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
