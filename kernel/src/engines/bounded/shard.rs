//! One deterministic share of a search.
//!
//! The cells that the circuit reads most are split on, and the resulting cubes are dealt out. Every assignment falls
//! in one share, so the shares miss no trace between them.

use itertools::Itertools;

use super::solution::Cells;
use crate::Shard;
use crate::circuit::Lit;
use crate::sat::unrolling::Unrolling;

/// Many cubes are empty or easy, so each share gets this many to even the load.
const CUBES_PER_SHARE: u32 = 16;

pub fn restrict(unrolling: &mut Unrolling, cells: &Cells, shard: Shard) {
    let circuit = &unrolling.system.circuit;
    let readers =
        (0..circuit.len()).flat_map(|gate| circuit.operands(Lit::of_gate(gate))).map(|lit| lit.gate()).counts();
    let most_read = |cells: &[Lit]| {
        cells.iter().copied().sorted_by_key(|cell| std::cmp::Reverse(readers.get(&cell.gate()).copied()))
    };
    let frozen = most_read(&[&cells.configuration[..], &cells.skolems].concat()).map(|cell| (cell, 0));
    // The first state is often the same in every trace.
    let changing = most_read(&cells.changing).map(|cell| (cell, 2));
    let width = (shard.count * CUBES_PER_SHARE).next_power_of_two().ilog2() as usize;
    let splits: Vec<_> =
        frozen.chain(changing).take(width).map(|(cell, state)| unrolling.exactly(cell, state)).collect();
    for cube in 0..1u32 << splits.len() {
        // Fibonacci hashing, so that cubes that differ in one cell fall in unrelated shares.
        if (u64::from(cube.wrapping_mul(0x9E37_79B9)) * u64::from(shard.count)) >> 32 != u64::from(shard.index) {
            let clause: Vec<_> = splits
                .iter()
                .enumerate()
                .map(|(bit, &split)| if cube >> bit & 1 == 1 { -split } else { split })
                .collect();
            unrolling.sat.add(&clause);
        }
    }
}
