// The instruction forms of conformance.cu. Each is EXACT(operands, text) or
// CLOSE(operands, relative bound, absolute bound, text), with the bounds that the PTX manual
// states.
//
// The text may use the sources A, B and C and the results D and E, with h, r, d or p in front for
// 16, 32 and 64 bits and predicates. `global` and `shared` hold addresses of the thread's own.
// `operands` is what the sources are drawn from: Integers, Halves, Bfloats, Floats or Doubles.

// clang-format off
#define OP1(r, op) op " " r "D, " r "A;"
#define OP2(r, op) op " " r "D, " r "A, " r "B;"
#define OP3(r, op) op " " r "D, " r "A, " r "B, " r "C;"
#define SIZES(OP, op, t) EXACT(I, OP("h", op "." t "16")) WORDS(OP, op, t)
#define WORDS(OP, op, t) EXACT(I, OP("r", op "." t "32")) EXACT(I, OP("d", op "." t "64"))
#define INTEGERS(OP, op) SIZES(OP, op, "u") SIZES(OP, op, "s")
#define SIGNS(before, after) EXACT(I, before "u" after) EXACT(I, before "s" after)

INTEGERS(OP2, "add") INTEGERS(OP2, "sub") INTEGERS(OP2, "mul.lo") INTEGERS(OP2, "mul.hi")
INTEGERS(OP3, "mad.lo") INTEGERS(OP3, "mad.hi") INTEGERS(OP3, "sad")
INTEGERS(OP2, "min") INTEGERS(OP2, "max") SIZES(OP1, "abs", "s") SIZES(OP1, "neg", "s")
EXACT(I, OP2("r", "add.sat.s32")) EXACT(I, OP2("r", "sub.sat.s32"))
// PTX leaves division by zero open.
#define NOT_BY_ZERO(r, op) "setp.ne.b64 pE, dB, 0; and.b64 dE, dB, 0xffff; setp.ne.and.b64 pE, dE, 0, pE; @pE " OP2(r, op)
INTEGERS(NOT_BY_ZERO, "div") INTEGERS(NOT_BY_ZERO, "rem")
SIGNS("mul.wide.", "16 rD, hA, hB;") SIGNS("mul.wide.", "32 dD, rA, rB;")
SIGNS("mad.wide.", "16 rD, hA, hB, rC;") SIGNS("mad.wide.", "32 dD, rA, rB, dC;")
SIGNS("mul24.lo.", "32 rD, rA, rB;") SIGNS("mul24.hi.", "32 rD, rA, rB;")
SIGNS("mad24.lo.", "32 rD, rA, rB, rC;") SIGNS("mad24.hi.", "32 rD, rA, rB, rC;")
SIGNS("dp4a.u32.", "32 rD, rA, rB, rC;") SIGNS("dp4a.s32.", "32 rD, rA, rB, rC;")
SIGNS("dp2a.lo.u32.", "32 rD, rA, rB, rC;") SIGNS("dp2a.hi.s32.", "32 rD, rA, rB, rC;")
EXACT(I, OP3("r", "vabsdiff2.u32.u32.u32")) EXACT(I, OP3("r", "vabsdiff2.u32.u32.u32.add"))
EXACT(I, OP3("r", "vabsdiff4.u32.u32.u32")) EXACT(I, OP3("r", "vabsdiff4.u32.u32.u32.add"))
EXACT(I, "add.cc.u32 rD, rA, rB; addc.cc.u32 rE, rC, rA; addc.u32 rD, rD, 0;")
EXACT(I, "sub.cc.u32 rD, rA, rB; subc.cc.u32 rE, rC, rA; subc.u32 rD, rD, 0;")
EXACT(I, "add.cc.s64 dD, dA, dB; addc.s64 dE, dC, dA;")
EXACT(I, "sub.cc.s64 dD, dA, dB; subc.s64 dE, dC, dA;")
EXACT(I, "mad.lo.cc.u32 rD, rA, rB, rC; madc.hi.cc.u32 rE, rA, rB, rC; madc.lo.u32 rD, rD, rB, rA;")
EXACT(I, "mad.hi.cc.u64 dD, dA, dB, dC; madc.hi.u64 dE, dA, dC, dB;")

SIZES(OP2, "and", "b") SIZES(OP2, "or", "b") SIZES(OP2, "xor", "b") SIZES(OP1, "not", "b")
SIZES(OP1, "cnot", "b") SIZES(OP1, "mov", "b") WORDS(OP1, "brev", "b")
EXACT(I, OP2("p", "and.pred")) EXACT(I, OP2("p", "or.pred")) EXACT(I, OP2("p", "xor.pred"))
EXACT(I, OP1("p", "not.pred")) EXACT(I, OP1("p", "mov.pred"))
EXACT(I, "mov.b64 dD, {rA, rB};") EXACT(I, "mov.b64 {rE, rD}, dA;") EXACT(I, "mov.b32 {_, hD}, rA;")
EXACT(I, "mov.b64 dD, {hA, hB, hC, hA};")
EXACT(I, "lop3.b32 rD, rA, rB, rC, 0x1e;") EXACT(I, "lop3.b32 rD, rA, rB, rC, 0xca;")
#define SHIFT(r, op) op " " r "D, " r "A, rB;"
SIZES(SHIFT, "shl", "b") SIZES(SHIFT, "shr", "b") INTEGERS(SHIFT, "shr")
EXACT(I, OP3("r", "shf.l.wrap.b32")) EXACT(I, OP3("r", "shf.r.wrap.b32"))
EXACT(I, OP3("r", "shf.l.clamp.b32")) EXACT(I, OP3("r", "shf.r.clamp.b32"))
#define COUNT(r, op) op " rD, " r "A;"
WORDS(COUNT, "popc", "b") WORDS(COUNT, "clz", "b") WORDS(COUNT, "bfind", "u") WORDS(COUNT, "bfind", "s")
WORDS(COUNT, "bfind.shiftamt", "u") WORDS(COUNT, "bfind.shiftamt", "s")
EXACT(I, "and.b32 rB, rB, 31; rem.s32 rC, rC, 9; fns.b32 rD, rA, rB, rC;")
#define FIELD "and.b32 rB, rB, 255; and.b32 rC, rC, 255; "
#define EXTRACT(r, op) FIELD op " " r "D, " r "A, rB, rC;"
#define INSERT(r, op) "not.b64 dB, dB; " FIELD op " " r "D, " r "A, " r "B, rB, rC;"
WORDS(EXTRACT, "bfe", "u") WORDS(EXTRACT, "bfe", "s") WORDS(INSERT, "bfi", "b")
EXACT(I, OP2("r", "bmsk.wrap.b32")) EXACT(I, OP2("r", "bmsk.clamp.b32"))
SIGNS("szext.wrap.", "32 rD, rA, rB;") SIGNS("szext.clamp.", "32 rD, rA, rB;")
EXACT(I, OP3("r", "prmt.b32"))

#define SELECT(r, op) op " " r "D, " r "A, " r "B, pC;"
#define COMPARE(r, op) op " pD, " r "A, " r "B;"
SIZES(SELECT, "selp", "b") EXACT(F, SELECT("r", "selp.f32")) EXACT(D, SELECT("d", "selp.f64"))
EXACT(I, OP3("r", "slct.b32.s32")) EXACT(F, OP3("r", "slct.b32.f32")) EXACT(F, OP3("r", "slct.ftz.b32.f32"))
SIZES(COMPARE, "setp.eq", "b") INTEGERS(COMPARE, "setp.ne") INTEGERS(COMPARE, "setp.lt")
INTEGERS(COMPARE, "setp.le") INTEGERS(COMPARE, "setp.gt") INTEGERS(COMPARE, "setp.ge")
WORDS(COMPARE, "setp.lo", "u") WORDS(COMPARE, "setp.ls", "u") WORDS(COMPARE, "setp.hi", "u") WORDS(COMPARE, "setp.hs", "u")
#define FLOAT_COMPARE(how) EXACT(H, COMPARE("h", "setp." how ".f16")) EXACT(F, COMPARE("r", "setp." how ".f32")) \
    EXACT(F, COMPARE("r", "setp." how ".ftz.f32")) EXACT(D, COMPARE("d", "setp." how ".f64"))
FLOAT_COMPARE("eq") FLOAT_COMPARE("ne") FLOAT_COMPARE("lt") FLOAT_COMPARE("le") FLOAT_COMPARE("gt")
FLOAT_COMPARE("ge") FLOAT_COMPARE("equ") FLOAT_COMPARE("neu") FLOAT_COMPARE("ltu") FLOAT_COMPARE("leu")
FLOAT_COMPARE("gtu") FLOAT_COMPARE("geu") FLOAT_COMPARE("num") FLOAT_COMPARE("nan")
EXACT(I, "setp.lt.and.s32 pD|pE, rA, rB, pC;") EXACT(I, "setp.lt.or.s32 pD|pE, rA, rB, !pC;")
EXACT(F, "setp.gt.xor.f32 pD|pE, rA, rB, pC;") EXACT(H, "setp.lt.f16x2 pD|pE, rA, rB;")
EXACT(I, OP2("r", "set.lt.u32.s32")) EXACT(I, OP2("r", "set.ge.f32.u32")) EXACT(F, OP2("r", "set.ltu.s32.f32"))
EXACT(D, "set.eq.and.u32.f64 rD, dA, dB, pC;") EXACT(H, OP2("r", "set.lt.f16x2.f16x2"))
EXACT(H, OP2("r", "set.gt.u32.f16x2"))
// True is 1.0 in PTX, but in this harness an H100 gives the bits 0x0001. So only the truth is compared.
EXACT(H, "set.eq.f16.f16 hA, hA, hB; setp.ne.b16 pD, hA, 0;")
#define CLASSIFY(how) EXACT(F, "testp." how ".f32 pD, rA;") EXACT(D, "testp." how ".f64 pD, dA;")
CLASSIFY("finite") CLASSIFY("infinite") CLASSIFY("number") CLASSIFY("notanumber") CLASSIFY("normal") CLASSIFY("subnormal")

// Which payload a double's NaN carries depends on how ptxas orders the operands, so any NaN will do.
#define DOUBLE(OP, op) EXACT(D, OP("d", op ".f64") "testp.notanumber.f64 pD, dD; @pD mov.b64 dD, 0;")
#define REALS(OP, op) EXACT(F, OP("r", op ".f32")) EXACT(F, OP("r", op ".ftz.f32")) DOUBLE(OP, op)
#define ROUNDED(OP, op) REALS(OP, op ".rn") REALS(OP, op ".rz") REALS(OP, op ".rm") REALS(OP, op ".rp")
#define HALVES(OP, op) EXACT(H, OP("h", op ".f16")) EXACT(H, OP("r", op ".f16x2"))
#define BFLOATS(OP, op) EXACT(B, OP("h", op ".bf16")) EXACT(B, OP("r", op ".bf16x2"))
#define ARITHMETIC(OP, op) ROUNDED(OP, op) EXACT(F, OP("r", op ".rn.sat.f32")) HALVES(OP, op ".rn") \
    HALVES(OP, op ".rn.ftz") HALVES(OP, op ".rn.sat")
ARITHMETIC(OP2, "add") ARITHMETIC(OP2, "sub") ARITHMETIC(OP2, "mul") ARITHMETIC(OP3, "fma")
REALS(OP3, "mad.rn") BFLOATS(OP3, "fma.rn") HALVES(OP3, "fma.rn.relu") BFLOATS(OP3, "fma.rn.relu")
ROUNDED(OP2, "div") ROUNDED(OP1, "rcp") ROUNDED(OP1, "sqrt")
#define EVERY_FLOAT(OP, op) REALS(OP, op) HALVES(OP, op) HALVES(OP, op ".ftz") BFLOATS(OP, op)
EVERY_FLOAT(OP1, "abs") EVERY_FLOAT(OP1, "neg") EVERY_FLOAT(OP2, "min") EVERY_FLOAT(OP2, "max")
EXACT(F, OP2("r", "min.NaN.f32")) EXACT(F, OP2("r", "max.NaN.f32")) HALVES(OP2, "min.NaN") BFLOATS(OP2, "max.NaN")
EXACT(F, OP2("r", "copysign.f32")) EXACT(D, OP2("d", "copysign.f64"))

#define APPROXIMATE(OP, op, relative, absolute) CLOSE(F, relative, absolute, OP("r", op ".f32")) \
    CLOSE(F, relative, absolute, OP("r", op ".ftz.f32"))
// The bounds of sin and cos hold up to 2 pi.
#define SMALL_ANGLE(r, op) "abs.f32 rB, rA; setp.lt.f32 pA, rB, 0f40C90FDB; @pA " OP1(r, op)
APPROXIMATE(OP2, "div.approx", 0x1p-22, 0) APPROXIMATE(OP2, "div.full", 0x1p-22, 0)
APPROXIMATE(OP1, "rcp.approx", 0x1p-23, 0) APPROXIMATE(OP1, "sqrt.approx", 0x1p-23, 0)
APPROXIMATE(OP1, "rsqrt.approx", 1.28e-7, 0) APPROXIMATE(OP1, "ex2.approx", 0x1p-22, 0)
APPROXIMATE(OP1, "lg2.approx", 0x1p-22, 0x1p-22)
APPROXIMATE(SMALL_ANGLE, "sin.approx", 0, 6.75e-7) APPROXIMATE(SMALL_ANGLE, "cos.approx", 0, 6.75e-7)
CLOSE(F, 0x1p-11, 0, OP1("r", "tanh.approx.f32"))
CLOSE(H, 1.05e-3, 0, OP1("h", "ex2.approx.f16")) CLOSE(H, 0, 4.93e-4, OP1("h", "tanh.approx.f16"))
// These two keep only the upper half of a double.
CLOSE(D, 0x1p-19, 0, OP1("d", "rcp.approx.ftz.f64")) CLOSE(D, 0x1p-19, 0, OP1("d", "rsqrt.approx.ftz.f64"))
CLOSE(D, 0x1p-51, 0, OP1("d", "rsqrt.approx.f64"))

#define FROM_INTEGERS(op, to) SIGNS(op ".", "8 " to ", hA;") SIGNS(op ".", "16 " to ", hA;") \
    SIGNS(op ".", "32 " to ", rA;") SIGNS(op ".", "64 " to ", dA;")
FROM_INTEGERS("cvt.u8", "hD") FROM_INTEGERS("cvt.s8", "rD") FROM_INTEGERS("cvt.u16", "hD") FROM_INTEGERS("cvt.s16", "rD")
FROM_INTEGERS("cvt.u32", "rD") FROM_INTEGERS("cvt.s32", "rD") FROM_INTEGERS("cvt.u64", "dD") FROM_INTEGERS("cvt.s64", "dD")
SIGNS("cvt.sat.u8.", "32 hD, rA;") SIGNS("cvt.sat.s16.", "32 hD, rA;") SIGNS("cvt.sat.s32.", "64 rD, dA;")
SIGNS("cvt.sat.u32.", "64 rD, dA;") EXACT(I, "cvt.sat.u64.s32 dD, rA;") EXACT(I, "cvt.sat.s64.u64 dD, dA;")
#define TO_FLOATS(how) FROM_INTEGERS("cvt." how ".f16", "hD") FROM_INTEGERS("cvt." how ".f32", "rD") \
    SIGNS("cvt." how ".f64.", "32 dD, rA;") SIGNS("cvt." how ".f64.", "64 dD, dA;") \
    EXACT(F, "cvt." how ".f16.f32 hD, rA;") EXACT(D, "cvt." how ".f16.f64 hD, dA; " ANY_NAN("h", "f16")) \
    EXACT(D, "cvt." how ".f32.f64 rD, dA; " ANY_NAN("r", "f32")) \
    EXACT(D, "cvt." how ".ftz.f32.f64 rD, dA; " ANY_NAN("r", "f32"))
#define ANY_NAN(r, type) "setp.nan." type " pD, " r "D, " r "D; @pD mov.b16 hD, 0; @pD mov.b32 rD, 0; @pD mov.b64 dD, 0;"
TO_FLOATS("rn") TO_FLOATS("rz") TO_FLOATS("rm") TO_FLOATS("rp")
#define FROM_FLOATS(op, to) EXACT(H, op ".f16 " to ", hA;") EXACT(F, op ".f32 " to ", rA;") EXACT(D, op ".f64 " to ", dA;")
#define TO_WHOLE(how) FROM_FLOATS("cvt." how ".s32", "rD") FROM_FLOATS("cvt." how ".u32", "rD") \
    FROM_FLOATS("cvt." how ".s64", "dD") FROM_FLOATS("cvt." how ".u64", "dD") \
    FROM_FLOATS("cvt." how ".s16", "hD") FROM_FLOATS("cvt." how ".u16", "hD") \
    EXACT(F, "cvt." how ".ftz.s32.f32 rD, rA;") EXACT(F, "cvt." how ".u8.f32 hD, rA;") EXACT(F, "cvt." how ".s8.f32 hD, rA;") \
    EXACT(H, OP1("h", "cvt." how ".f16.f16")) EXACT(F, OP1("r", "cvt." how ".f32.f32")) DOUBLE(OP1, "cvt." how ".f64")
TO_WHOLE("rni") TO_WHOLE("rzi") TO_WHOLE("rmi") TO_WHOLE("rpi")
EXACT(H, "cvt.f32.f16 rD, hA;") EXACT(H, "cvt.f64.f16 dD, hA; " ANY_NAN("d", "f64"))
EXACT(F, "cvt.f64.f32 dD, rA; " ANY_NAN("d", "f64")) EXACT(F, "cvt.ftz.f64.f32 dD, rA; " ANY_NAN("d", "f64"))
EXACT(F, OP1("r", "cvt.sat.f32.f32")) EXACT(F, OP1("r", "cvt.ftz.f32.f32")) EXACT(D, OP1("d", "cvt.sat.f64.f64"))
EXACT(F, "cvt.rn.bf16.f32 hD, rA;") EXACT(F, "cvt.rz.bf16.f32 hD, rA;") EXACT(F, "cvt.rn.relu.f16.f32 hD, rA;")
EXACT(F, OP2("r", "cvt.rn.f16x2.f32")) EXACT(F, OP2("r", "cvt.rn.bf16x2.f32"))
EXACT(F, "testp.number.f32 pA, rA; @pA " OP1("r", "cvt.rna.tf32.f32"))

#define LOAD(type, r) EXACT(I, "st.global.b64 [global], dA; ld.global." type " " r "D, [global];") \
    EXACT(I, "st.shared.b64 [shared], dB; st.shared." type " [shared], " r "A; ld.shared.b64 dE, [shared];")
LOAD("u8", "r") LOAD("s8", "r") LOAD("s8", "h") LOAD("u16", "r") LOAD("s16", "d") LOAD("u32", "d") LOAD("s32", "d") LOAD("f32", "r") LOAD("b64", "d")
EXACT(I, "st.v2.b64 [global], {dA, dB}; ld.volatile.v4.b32 {rD, rA, rB, rE}, [global];")
EXACT(I, "st.shared.v4.b16 [shared+8], {hA, hB, hC, hA}; cvta.shared.u64 dA, shared; ld.v2.b32 {rD, rE}, [dA+8]; isspacep.shared pD, dA; isspacep.global pE, dA;")
#define UPDATE(space, op, r, sources) "st." space ".b64 [" space "], dA; atom." space "." op " " r "D, [" space "], " sources "; ld.volatile." space ".b64 dE, [" space "];"
#define ATOMIC(kind, op, r) EXACT(kind, UPDATE("global", op, r, r "B")) EXACT(kind, UPDATE("shared", op, r, r "B"))
ATOMIC(I, "add.u32", "r") ATOMIC(I, "add.u64", "d") ATOMIC(I, "inc.u32", "r") ATOMIC(I, "dec.u32", "r")
ATOMIC(I, "min.u32", "r") ATOMIC(I, "min.s32", "r") ATOMIC(I, "max.u64", "d") ATOMIC(I, "max.s64", "d")
ATOMIC(I, "and.b32", "r") ATOMIC(I, "or.b64", "d") ATOMIC(I, "xor.b32", "r") ATOMIC(I, "exch.b32", "r") ATOMIC(I, "exch.b64", "d")
ATOMIC(F, "add.f32", "r") ATOMIC(H, "add.noftz.f16", "h")
EXACT(H, UPDATE("global", "add.noftz.f16x2", "r", "rB"))
// By way of memory: if the source is half of a 64-bit register, ptxas 13.0 adds the wrong bits.
EXACT(H, "st.global.b32 [global], rB; ld.volatile.global.b32 rC, [global]; " UPDATE("shared", "add.noftz.f16x2", "r", "rC"))
EXACT(D, UPDATE("global", "add.f64", "d", "dB") "testp.notanumber.f64 pD, dE; @pD mov.b64 dE, 0;")
EXACT(I, UPDATE("global", "cas.b16", "h", "hB, hC")) EXACT(I, UPDATE("global", "cas.b32", "r", "rB, rC")) EXACT(I, UPDATE("shared", "cas.b64", "d", "dB, dC"))
EXACT(I, "st.global.b32 [global], rA; red.global.add.u32 [global], rB; ld.global.b32 rD, [global];")

#define SHUFFLE(how) EXACT(I, "and.b32 rB, rB, 31; and.b32 rC, rC, 0x1f1f; shfl.sync." how ".b32 rD|pD, rA, rB, rC, -1;")
SHUFFLE("up") SHUFFLE("down") SHUFFLE("bfly") SHUFFLE("idx")
#define VOTE(how) EXACT(I, "vote.sync." how ".pred pD, pA, -1; vote.sync." how ".pred pE, !pB, -1;")
VOTE("all") VOTE("any") VOTE("uni") EXACT(I, "vote.sync.ballot.b32 rD, pA, -1;") EXACT(I, "activemask.b32 rD;")
EXACT(I, "match.any.sync.b32 rD, rA, -1;") EXACT(I, "match.any.sync.b64 rD, dB, -1;") EXACT(I, "match.all.sync.b32 rD|pD, rB, -1;")
SIGNS("redux.sync.add.", "32 rD, rA, -1;") SIGNS("redux.sync.min.", "32 rD, rA, -1;") SIGNS("redux.sync.max.", "32 rD, rA, -1;")
EXACT(I, "redux.sync.and.b32 rD, rB, -1;") EXACT(I, "redux.sync.or.b32 rD, rB, -1;") EXACT(I, "redux.sync.xor.b32 rD, rA, -1;")
EXACT(I, "bar.red.popc.u32 rD, 0, pA; bar.red.and.pred pD, 0, pB; barrier.red.or.pred pE, 0, !pB;")
    // clang-format on
