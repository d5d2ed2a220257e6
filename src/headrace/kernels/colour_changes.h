/* The changes of colours.h, which includes this for `real` as one float and as a vector of them.
   They are in TensorFlow's order of operations, and choose between values without a branch. */

/* The colour at `hue`, from 0 up to 6, whose channels have these three levels. */
MARK void TYPED(hr_place_levels)(real hue, real low, real middle, real high, real *out) {
    out[0] = PICK((hue >= 1) & (hue < 5), PICK((hue >= 2) & (hue < 4), low, middle), high);
    out[1] = PICK(hue < 4, PICK((hue >= 1) & (hue < 3), high, middle), low);
    out[2] = PICK(hue < 2, low, PICK((hue >= 3) & (hue < 5), high, middle));
}

/* Each change has two steps, and hands three values from the first to the second. */

/* The hue after a turn, which is from -1 to 1, and the lowest and highest levels. */
MARK void TYPED(hr_turned_hue)(const real *in, float turn, real *out) {
    real red = in[0], green = in[1], blue = in[2];
    real less = SMALLER(green, red), more = LARGER(red, green);
    real low = SMALLER(less, blue), high = LARGER(more, blue);
    real middle = LARGER(SMALLER(blue, more), less);
    real share = (middle - low) / (high - low), rest = 1 - share;
    real greenish = PICK(blue < less, 1 + rest, PICK(blue > more, 3 + rest, 2 + share));
    real reddish = PICK(blue < less, share, PICK(blue > more, 4 + share, 5 + rest));
    out[0] = ONLY(high != low, PICK(red < green, greenish, reddish)) + turn * 6;
    out[1] = low, out[2] = high;
}

MARK void TYPED(hr_from_levels)(const real *in, real *out) {
    real hue = in[0], low = in[1], high = in[2];
    hue += ONLY(hue < 0, 6);
    hue -= ONLY(hue >= 12, 6) + ONLY(hue >= 6, 6);
    real sector = WHOLE(ONLY(hue >= 0, hue));
    real share = PICK(IS_ODD(sector), 1 - (hue - sector), hue - sector);
    TYPED(hr_place_levels)(hue, low, low + share * (high - low), high, out);
}

/* The hue in turns, the saturation times a factor, and the highest level. */
MARK void TYPED(hr_scaled_saturation)(const real *in, float factor, real *out) {
    real red = in[0], green = in[1], blue = in[2];
    real high = LARGER(red, LARGER(green, blue)), range = high - SMALLER(red, SMALLER(green, blue));
    real lean = PICK(red == high, green - blue, PICK(green == high, blue - red, red - green));
    real sixths = ONLY(red != high, 2 + ONLY(green != high, 2));
    out[0] = PICK(range <= 0, 0, ADD_SIXTHS(1 / (6 * range) * lean, sixths));
    out[1] = ONLY(high > 0, range / high) * factor, out[2] = high;
}

MARK void TYPED(hr_from_saturation)(const real *in, real *out) {
    real hue = (in[0] + ONLY(in[0] < 0, 1)) * 6, high = in[2];
    real chroma = SMALLER(1, LARGER(0, in[1])) * high, low = high - chroma;
    real phase = hue - (ONLY(hue >= 4, 2) + ONLY(hue >= 2, 2));
    /* As in TensorFlow, a hue that has been rounded up to a whole turn gives grey. */
    real middle = PICK(hue < 6, chroma * (1 - ABSOLUTE(phase - 1)) + low, low);
    TYPED(hr_place_levels)(hue, low, middle, PICK(hue < 6, chroma + low, low), out);
}

#undef real
#undef MARK
#undef TYPED
#undef PICK
#undef ONLY
#undef LARGER
#undef SMALLER
#undef WHOLE
#undef IS_ODD
#undef ABSOLUTE
#undef ADD_SIXTHS
