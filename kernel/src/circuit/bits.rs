//! Arithmetic on two's complement bit vectors, least significant bit first.

use alnico_ir::ArithmeticOp;

use super::{Circuit, Lit};

/// The bits that hold every value from `low` to `high`.
pub fn width_of(low: i128, high: i128) -> u32 {
    let magnitude = |value: i128| i128::BITS - (if value < 0 { !value } else { value }).leading_zeros();
    magnitude(low).max(magnitude(high)) + 1
}

pub fn constant(value: i128, width: u32) -> Vec<Lit> {
    (0..width).map(|bit| Lit::constant(value >> bit & 1 == 1)).collect()
}

/// Truncates, or extends the sign.
pub fn resized(bits: &[Lit], width: u32) -> Vec<Lit> {
    (0..width as usize).map(|bit| bits[bit.min(bits.len() - 1)]).collect()
}

/// The operands of each operation have one width, which the result keeps.
impl Circuit {
    pub(super) fn add_bits(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Vec<Lit> {
        let add = |(&a, &b): (&Lit, &Lit)| {
            let differ = self.xor(a, b);
            let sum = self.xor(differ, carry);
            carry = self.majority(a, b, carry);
            sum
        };
        a.iter().zip(b).map(add).collect()
    }

    fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        let (both, either) = (self.and(a, b), self.or(a, b));
        if c.is_constant() || a.is_constant() || b.is_constant() {
            let with_c = self.and(either, c);
            return self.or(both, with_c);
        }
        let (clauses, products) = ([either, self.or(a, c), self.or(b, c)], [both, self.and(a, c), self.and(b, c)]);
        let (when_true, when_false) = (self.all(clauses), self.any(products));
        self.twin(when_true, when_false)
    }

    pub(super) fn subtract_bits(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        self.add_bits(a, &b.iter().map(|&bit| !bit).collect::<Vec<_>>(), Lit::TRUE)
    }

    pub(super) fn multiply_bits(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        (0..b.len()).fold(constant(0, a.len() as u32), |sum, shift| {
            let row: Vec<_> = (0..a.len())
                .map(|bit| if bit < shift { Lit::FALSE } else { self.and(a[bit - shift], b[shift]) })
                .collect();
            self.add_bits(&sum, &row, Lit::FALSE)
        })
    }

    /// The quotient, toward zero, and the remainder. Both magnitudes must leave the sign bit clear. A division by
    /// zero gives the opposite of the dividend's sign, and the dividend.
    pub(super) fn divide_bits(&mut self, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let (width, a_sign, b_sign) = (a.len(), a[a.len() - 1], b[b.len() - 1]);
        let (dividend, divisor) = (self.negate_bits_if(a_sign, a), self.negate_bits_if(b_sign, b));
        let (mut quotient, mut remainder) = (vec![Lit::FALSE; width], vec![Lit::FALSE; width + 1]);
        let divisor = [divisor, vec![Lit::FALSE]].concat();
        for bit in (0..width).rev() {
            remainder = [&[dividend[bit]], &remainder[..width]].concat();
            let reduced = self.subtract_bits(&remainder, &divisor);
            quotient[bit] = !reduced[width];
            remainder = self.choose_bits(quotient[bit], &reduced, &remainder);
        }
        let (signs_differ, by_nonzero) = (self.xor(a_sign, b_sign), self.any(b.iter().copied()));
        let quotient = self.negate_bits_if(signs_differ, &quotient);
        let is_nonzero = self.any(a.iter().copied());
        let opposite_sign = resized(&[is_nonzero, self.and(is_nonzero, !a_sign)], width as u32);
        (self.choose_bits(by_nonzero, &quotient, &opposite_sign), self.negate_bits_if(a_sign, &remainder[..width]))
    }

    fn negate_bits_if(&mut self, condition: Lit, bits: &[Lit]) -> Vec<Lit> {
        let flipped: Vec<_> = bits.iter().map(|&bit| self.xor(bit, condition)).collect();
        self.add_bits(&flipped, &constant(0, bits.len() as u32), condition)
    }

    /// Only as many low bits of the distance count as it takes to number the positions.
    pub(super) fn shift_bits(&mut self, op: ArithmeticOp, a: &[Lit], distance: &[Lit]) -> Vec<Lit> {
        let stages = a.len().next_power_of_two().ilog2() as usize;
        let fill = if op == ArithmeticOp::ShiftRight { a[a.len() - 1] } else { Lit::FALSE };
        (0..stages).fold(a.to_vec(), |bits, stage| {
            let source = |bit: usize| match op {
                ArithmeticOp::ShiftLeft => bit.checked_sub(1 << stage),
                _ => Some(bit + (1 << stage)),
            };
            let moved: Vec<_> =
                (0..a.len()).map(|bit| *source(bit).and_then(|from| bits.get(from)).unwrap_or(&fill)).collect();
            self.choose_bits(distance[stage], &moved, &bits)
        })
    }

    pub(super) fn choose_bits(&mut self, condition: Lit, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        a.iter().zip(b).map(|(&a, &b)| self.ite(condition, a, b)).collect()
    }

    pub(super) fn equal_bits(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let same: Vec<_> = a.iter().zip(b).map(|(&a, &b)| self.iff(a, b)).collect();
        self.all(same)
    }

    pub(super) fn less_bits(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        (0..a.len()).fold(Lit::FALSE, |less, bit| {
            let is_sign = bit == a.len() - 1;
            self.majority(a[bit].negated_if(!is_sign), b[bit].negated_if(is_sign), less)
        })
    }
}
