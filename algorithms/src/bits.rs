//! Bit sets as slices of words, and the instruction sets for which the kernels are compiled.

/// Compiles a function once for each vector width. The widest that the CPU has is chosen at run time.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512vbmi2+avx512vpopcntdq+bmi1+bmi2+lzcnt+popcnt",
            "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
            "x86_64+sse4.2+popcnt",
        ))]
        $function
    };
}
pub(crate) use vectorised;

#[inline]
pub(crate) fn set(words: &mut [u64], bit: usize) {
    words[bit / 64] |= 1 << (bit % 64);
}

/// Sets a range of bits, which must not be empty.
#[inline]
pub(crate) fn set_range(words: &mut [u64], bits: std::ops::Range<usize>) {
    let first = bits.start / 64;
    for (number, word) in (first..).zip(&mut words[first..=(bits.end - 1) / 64]) {
        *word |= below(bits.end, number) & !below(bits.start, number);
    }
}

#[inline]
pub(crate) fn clear(words: &mut [u64], bit: usize) {
    words[bit / 64] &= !(1 << (bit % 64));
}

#[inline]
pub(crate) fn get(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 == 1
}

/// Word number `word` of the set of all bits below `end`.
#[inline]
pub(crate) fn below(end: usize, word: usize) -> u64 {
    match end.saturating_sub(word * 64) {
        64.. => !0,
        bits => (1 << bits) - 1,
    }
}

/// The positions of the set bits of word number `word`, in ascending order.
#[inline]
pub(crate) fn ones_in(mut bits: u64, word: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}

#[inline]
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &bits)| ones_in(bits, word))
}

/// Where each column's values start when all values are numbered consecutively, and then their total.
pub(crate) fn offsets(domains: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let ends = domains.into_iter().scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    std::iter::once(0).chain(ends).collect()
}

#[inline]
pub(crate) fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// The number of bits that two sets share.
#[inline(always)]
pub(crate) fn count_common(some: &[u64], others: &[u64]) -> usize {
    some.iter().zip(others).map(|(some, others)| (some & others).count_ones() as usize).sum()
}

/// Takes the bits of `others` out of a set.
#[inline(always)]
pub(crate) fn subtract(words: &mut [u64], others: &[u64]) {
    for (word, others) in words.iter_mut().zip(others) {
        *word &= !others;
    }
}

/// Bit sets of one length, side by side.
#[derive(Clone, Default)]
pub(crate) struct BitMatrix {
    rows: usize,
    stride: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    /// Makes so many empty sets, each with room for so many bits.
    pub fn new(rows: usize, bits: usize) -> Self {
        let stride = bits.div_ceil(64);
        Self { rows, stride, words: vec![0; rows * stride] }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.stride..][..self.stride]
    }

    pub fn push_row(&mut self) {
        self.rows += 1;
        self.words.resize(self.rows * self.stride, 0);
    }

    /// Gives each set room for at least so many bits.
    pub fn widen(&mut self, bits: usize) {
        if bits > 64 * self.stride {
            let mut wider = Self::new(self.rows, bits + bits / 4);
            for row in 0..self.rows {
                wider.row_mut(row)[..self.stride].copy_from_slice(self.row(row));
            }
            *self = wider;
        }
    }
}
