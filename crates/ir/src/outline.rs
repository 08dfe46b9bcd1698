//! Where the regions of a function start, divide and end, and where its exits go.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::{Code, Op};

/// The structure of one function. Regions and markers are named by the indices of their instructions.
pub struct Outline<'c> {
    /// The function's code.
    pub code: &'c Code,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// One more than the innermost region around the instruction. A divider or an `End` lies in its own region.
    around: u32,
    /// For the start of an arm, the marker that ends it. For a phi, the marker that it follows.
    link: u32,
    end: u32,
    /// For a loop, the first instruction at the top level of its body that is or holds a `Continue`, or zero.
    first_continue: u32,
    is_left_from_within: bool,
}

/// The operands of an instruction that arrive in the phis after a marker.
pub struct Edge {
    /// The marker.
    pub marker: usize,
    /// The positions of the operands.
    pub operands: Range<usize>,
}

impl<'c> Outline<'c> {
    /// The outline of `code`, whose regions must be well formed.
    pub fn of(code: &'c Code) -> Self {
        let mut places = vec![Place::default(); code.len()];
        // Each open region, with the marker that started its current arm.
        let mut open = SmallVec::<[(usize, usize); 16]>::new();
        let mut last_marker = 0;
        for (index, instruction) in code.instructions().iter().enumerate() {
            places[index].around = open.last().map_or(0, |&(region, _)| region as u32 + 1);
            match instruction.op {
                Op::Phi => places[index].link = last_marker as u32,
                Op::If | Op::Loop | Op::Switch | Op::Block => {
                    open.push((index, index));
                    last_marker = index;
                }
                op @ (Op::Else | Op::Continuing | Op::Case | Op::End) => {
                    let (region, arm) = open.pop().expect("a region is open");
                    (places[arm].link, places[region].end, last_marker) = (index as u32, index as u32, index);
                    open.extend((op != Op::End).then_some((region, index)));
                }
                Op::Break => {
                    let region = code.operands(instruction)[0].payload();
                    places[region].is_left_from_within |= places[index].around != region as u32 + 1;
                }
                Op::Continue => {
                    let region = code.operands(instruction)[0].payload();
                    if places[region].first_continue == 0 {
                        let inner = open.get(open.partition_point(|&(outer, _)| outer <= region));
                        places[region].first_continue = inner.map_or(index, |&(inner, _)| inner) as u32;
                    }
                }
                _ => {}
            }
        }
        Self { code, places }
    }

    /// The innermost region around the instruction at `index`. For a divider or an `End`, that is its own.
    #[inline]
    pub fn around(&self, index: usize) -> Option<usize> {
        (self.places[index].around as usize).checked_sub(1)
    }

    /// The region that `marker` opens, divides or closes.
    #[inline]
    pub fn region_of(&self, marker: usize) -> usize {
        if self.code[marker].op.opens_region() { marker } else { self.places[marker].around as usize - 1 }
    }

    /// The `End` of `region`.
    #[inline]
    pub fn end(&self, region: usize) -> usize {
        self.places[region].end as usize
    }

    /// The marker after `marker` in the same region.
    #[inline]
    pub fn next(&self, marker: usize) -> usize {
        self.places[marker].link as usize
    }

    /// The `Else` or `Continuing` of `region`.
    #[inline]
    pub fn divider(&self, region: usize) -> Option<usize> {
        Some(self.next(region)).filter(|&next| next != self.end(region))
    }

    /// The marker that `phi` follows.
    #[inline]
    pub fn marker_of(&self, phi: usize) -> usize {
        self.places[phi].link as usize
    }

    /// The phis that follow `marker`.
    #[inline]
    pub fn phis(&self, marker: usize) -> Range<usize> {
        let count = self.code.instructions()[marker + 1..].iter().take_while(|next| next.op == Op::Phi).count();
        marker + 1..marker + 1 + count
    }

    /// The instructions of the arm that `marker` starts, without its phis.
    #[inline]
    pub fn arm(&self, marker: usize) -> Range<usize> {
        self.phis(marker).end..self.next(marker)
    }

    /// The terminator at the top level of the arm that `marker` starts.
    pub fn terminator(&self, marker: usize) -> Option<usize> {
        Some(self.next(marker) - 1).filter(|&last| self.code[last].op.is_terminator())
    }

    /// Whether a `Break` from `region` lies in a region within it.
    pub fn is_left_from_within(&self, region: usize) -> bool {
        self.places[region].is_left_from_within
    }

    /// The first instruction at the top level of a loop's body that is or holds a `Continue` of that loop.
    pub fn first_continue(&self, region: usize) -> Option<usize> {
        Some(self.places[region].first_continue as usize).filter(|&index| index != 0)
    }

    /// The marker that `exit`, one of `Break`, `Continue` and `Repeat`, of `region` jumps to.
    #[inline]
    pub fn destination(&self, exit: Op, region: usize) -> usize {
        match exit {
            Op::Break => self.end(region),
            Op::Continue => self.divider(region).unwrap_or(region),
            _ => region,
        }
    }

    /// The exit that the arm before `marker` takes if it has no terminator.
    pub fn natural_exit(&self, marker: usize) -> Op {
        let region = self.region_of(marker);
        match self.code[region].op {
            Op::Loop if self.next(region) == marker => Op::Continue,
            Op::Loop => Op::Repeat,
            _ => Op::Break,
        }
    }

    /// Where the instruction at `index` sends values, if it is an exit or opens a loop. Other operands come first.
    pub fn edges(&self, index: usize) -> SmallVec<[Edge; 2]> {
        let operands = self.code.operands_at(index);
        match self.code[index].op {
            Op::Loop => smallvec![Edge { marker: index, operands: 0..operands.len() }],
            op @ (Op::Break | Op::Continue | Op::Repeat) => {
                smallvec![Edge { marker: self.destination(op, operands[0].payload()), operands: 1..operands.len() }]
            }
            Op::BreakIf => {
                let region = operands[0].payload();
                let split = 2 + self.code.operands_at(region).len();
                let after = Edge { marker: self.end(region), operands: split..operands.len() };
                smallvec![Edge { marker: region, operands: 2..split }, after]
            }
            _ => SmallVec::new(),
        }
    }
}
