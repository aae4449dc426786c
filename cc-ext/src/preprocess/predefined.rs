//! The predefined macros, as the text of a header.
//!
//! They are GCC 12's for the target, so that the C library's headers and real programs take their
//! usual paths, less those that promise what is missing here: `__SSE2__`, `__ARM_NEON`, `_Float16`,
//! decimal floats. `__OPTIMIZE__` is never defined, since under it glibc defines inline functions
//! that need more of GCC.

use std::fmt::Display;
use std::time::{SystemTime, UNIX_EPOCH};

use mclosure_jit::Target;

use crate::options::Options;

/// `NAME=VALUE` pairs; a bare name is 1.
const COMMON: &str = "__CC_EXT__ __STDC__ __STDC_UTF_16__ __STDC_UTF_32__ __GNUC__=12 \
    __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __NO_INLINE__ __ELF__ __linux __linux__ __gnu_linux__ \
    __unix __unix__ _LP64 __LP64__ __CHAR_BIT__=8 __BIGGEST_ALIGNMENT__=16 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 \
    __BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __FLOAT_WORD_ORDER__=__ORDER_LITTLE_ENDIAN__ \
    __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 \
    __SIZEOF_INT128__=16 __SIZEOF_POINTER__=8 __SIZEOF_SIZE_T__=8 __SIZEOF_PTRDIFF_T__=8 \
    __SIZEOF_WCHAR_T__=4 __SIZEOF_WINT_T__=4 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 \
    __SIZEOF_LONG_DOUBLE__=16 __WINT_MIN__=0U __SIG_ATOMIC_MIN__=(-__SIG_ATOMIC_MAX__-1) \
    __FLT_RADIX__=2 __FLT_EVAL_METHOD__=0 __FLT_EVAL_METHOD_TS_18661_3__=0 \
    __DECIMAL_DIG__=__LDBL_DECIMAL_DIG__ __FINITE_MATH_ONLY__=0 __GCC_IEC_559=2 \
    __GCC_IEC_559_COMPLEX=2 __ATOMIC_RELAXED=0 __ATOMIC_CONSUME=1 __ATOMIC_ACQUIRE=2 \
    __ATOMIC_RELEASE=3 __ATOMIC_ACQ_REL=4 __ATOMIC_SEQ_CST=5 __GCC_ATOMIC_TEST_AND_SET_TRUEVAL \
    __GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 __GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 \
    __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 \
    __USER_LABEL_PREFIX__= __REGISTER_PREFIX__= __PIC__=2 __pic__=2 __STDC_EMBED_NOT_FOUND__=0 \
    __STDC_EMBED_FOUND__=1 __STDC_EMBED_EMPTY__=2";
const X86_64: &str = "__x86_64 __x86_64__ __amd64 __amd64__ __code_model_small__ \
    __WCHAR_MIN__=(-__WCHAR_MAX__-1)";
const AARCH64: &str = "__aarch64__ __AARCH64EL__ __AARCH64_CMODEL_SMALL__ __ARM_64BIT_STATE \
    __ARM_ARCH=8 __ARM_ARCH_8A __ARM_ARCH_ISA_A64 __ARM_ARCH_PROFILE=65 __ARM_PCS_AAPCS64 \
    __ARM_FEATURE_UNALIGNED __ARM_SIZEOF_MINIMAL_ENUM=4 __ARM_SIZEOF_WCHAR_T=4 __WCHAR_MIN__=0U";
/// Types built into GCC that `<math.h>` has prototypes with, from glibc 2.38 on.
const AARCH64_VECTORS: &str =
    "Float32x4 Float64x2 Int32x4 Int64x2 SVBool SVFloat32 SVFloat64 SVInt32 SVInt64";

/// A floating format, by the values of the macros that `FLOAT_MACROS` and `FLOAT_CONSTANTS` name.
type FloatFormat = ([i32; 7], [&'static str; 4]);
const FLOAT_MACROS: [&str; 7] = [
    "MANT_DIG",
    "DIG",
    "DECIMAL_DIG",
    "MIN_EXP",
    "MAX_EXP",
    "MIN_10_EXP",
    "MAX_10_EXP",
];
const FLOAT_CONSTANTS: [&str; 4] = ["MAX", "MIN", "EPSILON", "DENORM_MIN"];
const BINARY32: FloatFormat = (
    [24, 6, 9, -125, 128, -37, 38],
    ["0x1.fffffep127", "0x1p-126", "0x1p-23", "0x1p-149"],
);
const BINARY64: FloatFormat = (
    [53, 15, 17, -1021, 1024, -307, 308],
    [
        "0x1.fffffffffffffp1023",
        "0x1p-1022",
        "0x1p-52",
        "0x1p-1074",
    ],
);
const X87: FloatFormat = (
    [64, 18, 21, -16381, 16384, -4931, 4932],
    [
        "0x1.fffffffffffffffep16383",
        "0x1p-16382",
        "0x1p-63",
        "0x1p-16445",
    ],
);
const BINARY128: FloatFormat = (
    [113, 33, 36, -16381, 16384, -4931, 4932],
    [
        "0x1.ffffffffffffffffffffffffffffp16383",
        "0x1p-16382",
        "0x1p-112",
        "0x1p-16494",
    ],
);

#[derive(Default)]
struct Header(String);

pub(super) fn text(options: &Options) -> String {
    let mut header = Header::default();
    let is_x86 = options.target == Target::X86_64;
    header.define_each(COMMON);
    header.define_each(if is_x86 { X86_64 } else { AARCH64 });
    header.define_each(if options.is_strict {
        "__STRICT_ANSI__"
    } else {
        "linux unix"
    });
    header.define(
        if options.gnu89_inline {
            "__GNUC_GNU_INLINE__"
        } else {
            "__GNUC_STDC_INLINE__"
        },
        1,
    );
    if !options.char_is_signed() {
        header.define("__CHAR_UNSIGNED__", 1);
    }
    header.define("__STDC_HOSTED__", u8::from(options.is_hosted));
    header.define(
        "__VERSION__",
        concat!("\"cc-ext ", env!("CARGO_PKG_VERSION"), "\""),
    );
    if let Some(version) = options.standard_version {
        header.define("__STDC_VERSION__", format!("{version}L"));
    }
    for name in "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG LLONG POINTER".split(' ') {
        header.define(&format!("__GCC_ATOMIC_{name}_LOCK_FREE"), 2);
    }
    for name in AARCH64_VECTORS.split(' ').filter(|_| !is_x86) {
        header.define(&format!("__{name}_t"), "struct __unsupported_vector_type");
    }
    header.integers(is_x86);
    let extended = if is_x86 { X87 } else { BINARY128 };
    for (name, suffix, format) in [
        ("FLT", "F", BINARY32),
        ("DBL", "", BINARY64),
        ("LDBL", "L", extended),
        ("FLT32", "F32", BINARY32),
        ("FLT64", "F64", BINARY64),
        ("FLT128", "F128", BINARY128),
        ("FLT32X", "F32x", BINARY64),
        ("FLT64X", "F64x", extended),
    ] {
        header.float(name, suffix, format);
    }
    if options.only_standard_macros {
        let lines = header.0.split_inclusive('\n');
        header.0 = lines
            .filter(|it| it.starts_with("#define __STDC"))
            .collect();
    }
    header.date_and_time();
    header.0
}

impl Header {
    fn define(&mut self, name: &str, value: impl Display) {
        self.0 += &format!("#define {name} {value}\n");
    }

    fn define_each(&mut self, pairs: &str) {
        for pair in pairs.split_whitespace() {
            let (name, value) = pair.split_once('=').unwrap_or((pair, "1"));
            self.define(name, value);
        }
    }

    fn integers(&mut self, wchar_is_signed: bool) {
        for (name, bits) in [("SCHAR", 8), ("SHRT", 16), ("INT", 32), ("LONG", 64)] {
            self.limits(name, bits, true);
        }
        self.define_each("__LONG_LONG_MAX__=0x7fffffffffffffffLL __LONG_LONG_WIDTH__=64");
        for (prefix, is_signed) in [("INT", true), ("UINT", false)] {
            for bits in [8, 16, 32, 64] {
                let fast_bits = if bits == 8 { 8 } else { 64 };
                self.integer(&format!("{prefix}{bits}"), bits, is_signed);
                self.integer(&format!("{prefix}_LEAST{bits}"), bits, is_signed);
                self.integer(&format!("{prefix}_FAST{bits}"), fast_bits, is_signed);
                self.constant_macro(&format!("{prefix}{bits}"), bits, is_signed);
            }
            self.integer(&format!("{prefix}PTR"), 64, is_signed);
            self.integer(&format!("{prefix}MAX"), 64, is_signed);
            self.constant_macro(&format!("{prefix}MAX"), 64, is_signed);
        }
        self.integer("SIZE", 64, false);
        self.integer("PTRDIFF", 64, true);
        self.integer("WCHAR", 32, wchar_is_signed);
        self.integer("WINT", 32, false);
        self.integer("SIG_ATOMIC", 32, true);
        self.integer("CHAR16", 16, false);
        self.integer("CHAR32", 32, false);
    }

    fn integer(&mut self, name: &str, bits: u32, is_signed: bool) {
        let spelling = match (bits, is_signed) {
            (8, true) => "signed char",
            (8, false) => "unsigned char",
            (16, true) => "short int",
            (16, false) => "short unsigned int",
            (32, true) => "int",
            (32, false) => "unsigned int",
            (_, true) => "long int",
            (_, false) => "long unsigned int",
        };
        self.define(&format!("__{name}_TYPE__"), spelling);
        self.limits(name, bits, is_signed);
    }

    fn limits(&mut self, name: &str, bits: u32, is_signed: bool) {
        let max = u64::MAX >> (64 - bits + u32::from(is_signed));
        self.define(
            &format!("__{name}_MAX__"),
            format!("{max:#x}{}", suffix(bits, is_signed)),
        );
        self.define(&format!("__{name}_WIDTH__"), bits);
    }

    fn constant_macro(&mut self, name: &str, bits: u32, is_signed: bool) {
        match suffix(bits, is_signed) {
            "" => self.define(&format!("__{name}_C(c)"), "c"),
            suffix => self.define(&format!("__{name}_C(c)"), format!("c ## {suffix}")),
        }
    }

    fn float(&mut self, name: &str, suffix: &str, (numbers, constants): FloatFormat) {
        for (what, number) in FLOAT_MACROS.iter().zip(numbers) {
            let value = if number < 0 {
                format!("({number})")
            } else {
                number.to_string()
            };
            self.define(&format!("__{name}_{what}__"), value);
        }
        for (what, constant) in FLOAT_CONSTANTS.iter().zip(constants) {
            self.define(&format!("__{name}_{what}__"), format!("{constant}{suffix}"));
        }
        self.define(&format!("__{name}_NORM_MAX__"), format!("__{name}_MAX__"));
        for what in ["DENORM", "INFINITY", "QUIET_NAN"] {
            self.define(&format!("__{name}_HAS_{what}__"), 1);
        }
    }

    /// The time is UTC, and comes from `SOURCE_DATE_EPOCH` in a reproducible build.
    fn date_and_time(&mut self) {
        const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
        const WEEKDAYS: &str = "ThuFriSatSunMonTueWed";
        let fixed = std::env::var("SOURCE_DATE_EPOCH")
            .ok()
            .and_then(|s| s.parse::<u32>().ok());
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let seconds = fixed.map_or(now.as_secs(), u64::from) as usize;
        let (mut day, mut month, mut year) = (seconds / 86_400, 0, 1970);
        let weekday = &WEEKDAYS[day % 7 * 3..][..3];
        loop {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let length = [
                31,
                28 + usize::from(is_leap),
                31,
                30,
                31,
                30,
                31,
                31,
                30,
                31,
                30,
                31,
            ][month];
            if day < length {
                break;
            }
            day -= length;
            (year, month) = (year + (month + 1) / 12, (month + 1) % 12);
        }
        let date = format!("{} {:2}", &MONTHS[month * 3..][..3], day + 1);
        let time = format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600 % 24,
            seconds / 60 % 60,
            seconds % 60
        );
        self.define("__DATE__", format!("\"{date} {year}\""));
        self.define("__TIME__", format!("\"{time}\""));
        self.define(
            "__TIMESTAMP__",
            format!("\"{weekday} {date} {time} {year}\""),
        );
    }
}

fn suffix(bits: u32, is_signed: bool) -> &'static str {
    match (bits, is_signed) {
        (64, true) => "L",
        (64, false) => "UL",
        (32, false) => "U",
        _ => "",
    }
}
