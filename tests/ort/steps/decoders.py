"""Tiny decoders, named and shaped as their exporters' are, and feeds for them."""

import numpy as np

import tiny_models

HEADS, SIZE = 2, 8
WIDTH = 3 * HEADS * SIZE  # a token's queries, keys and values
PASTS = [f"past_key_values.{layer}.{it}" for layer in (0, 1) for it in ("key", "value")]
PRESENTS = [it.replace("past_key_values", "present") for it in PASTS]
FROM_MASK = """
    one = Constant <value_ints = [1]> ()
    counts = ReduceSum <keepdims = 0> (attention_mask, one)
    before = Sub(counts, one)
    last = Cast <to = 6> (before)
    shape = Shape(attention_mask)
    length = Gather(shape, one)
    total = Cast <to = 6> (length)
"""
# It fails for an `index` past 0, and only once the cache has been written.
_LAST = """
    flat = ReduceSum <keepdims = 1> (y)
    picked = Gather(flat, index)
"""


def _declared(names, length, size=SIZE):
    return ", ".join(f'float[batch, {HEADS}, {length}, {size}] "{it}"' for it in names)


def grouped(
    lengths=FROM_MASK,
    inputs="int64[batch, all] attention_mask",
    attributes="",
    more="",
    past="past",
    size=SIZE,
    query="x",
    weights="",
):
    """Two layers of GroupQueryAttention. The nodes `lengths` make `last` and `total`."""

    def layer(output, query, index):
        pasts, presents = (
            str(it[2 * index :][:2])[1:-1].replace("'", '"') for it in (PASTS, PRESENTS)
        )
        return f"""{output}, {presents} = com.microsoft.GroupQueryAttention
            <num_heads = {HEADS}, kv_num_heads = {HEADS} {attributes}>
            ({query}, "", "", {pasts}, last, total)"""

    present = past if past.isdigit() else f"{past}_and_new"
    return tiny_models.build(f"""g (float[batch, new, {WIDTH}] x, int64[1] index, {inputs},
            {_declared(PASTS, past, size)})
        => (float[batch, new, {HEADS * SIZE}] y, float[1, 1, 1] picked,
            {_declared(PRESENTS, present, size)})
        <float[batch, new, {HEADS * SIZE}] a, float[batch, new, {WIDTH}] thrice {weights}> {{
        {lengths}
        {layer("a", query, 0)}
        thrice = Concat <axis = 2> (a, a, a)
        {layer("y", "thrice", 1)}
        {_LAST}
        {more}
    }}""")


def merged():
    """An encoder-decoder's two branches. Both caches show in `y`, so a wrong row changes that."""
    own, cross = "past_key_values.0.decoder.key", "past_key_values.0.encoder.key"
    return tiny_models.build(f"""g (float[batch, 2, new, 4] x, int64[1] index,
            float[batch, 2, source, 4] encoded, float[batch, 2, past, 4] "{own}",
            float[batch, 2, source, 4] "{cross}", bool[1] use_cache_branch)
        => (float[batch, 2, new, 4] y, float[1, 1, 1, 1] picked,
            float[batch, 2, all, 4] "present.0.decoder.key",
            float[batch, 2, source, 4] "present.0.encoder.key") {{
        "present.0.decoder.key", "present.0.encoder.key", used = If(use_cache_branch) <
            then_branch = later () => (a, b, c) {{
                a = Concat <axis = 2> ("{own}", x)
                none = Constant <value_ints = [0, 2, 1, 4]> ()
                b = ConstantOfShape(none)
                c = Identity("{cross}")
            }},
            else_branch = first () => (d, e, f) {{
                d = Identity(x)
                e = Neg(encoded)
                f = Neg(encoded)
            }}>
        both = Concat <axis = 2> ("present.0.decoder.key", used)
        two = Constant <value_ints = [2]> ()
        sums = ReduceSum <keepdims = 1> (both, two)
        y = Add(x, sums)
        {_LAST}
    }}""")


def numbers(*shape, seed=0):
    """Small whole numbers, which any device adds up exactly."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(np.float32)


def tokens(rows, count, lengths, total=None, seed=0, fails=False):
    """A feed for `grouped`. `lengths` counts each row's tokens, old and new, or all rows'."""
    lengths = np.broadcast_to(lengths, rows)
    mask = np.arange(total or lengths.max()) < lengths[:, None]
    x = numbers(rows, count, WIDTH, seed=seed) / 4
    return {"x": x, "attention_mask": mask.astype(np.int64), "index": np.int64([9 * fails])}
