"""Compiles many small files as a few large ones, since most of a small file's time goes to its headers."""

_FILES_A_BATCH = 24

def _batches(ctx):
    repository = "../%s/" % ctx.label.workspace_name
    sources = {file.short_path.removeprefix(repository): file for file in ctx.files.srcs if file.extension in ("cc", "cpp")}
    alone = [file for file in sources.values() if any([file.path.endswith(name) for name in ctx.attr.apart])]
    paths = sorted(sources)
    batches = []
    for start in range(0, len(paths), _FILES_A_BATCH):
        batch = ctx.actions.declare_file("%s_%d.cc" % (ctx.label.name, len(batches)))
        members = [path for path in paths[start:start + _FILES_A_BATCH] if sources[path] not in alone]
        ctx.actions.write(batch, "".join(['%s\n#include "%s"\n' % (ctx.attr.before_each, path) for path in members]))
        batches.append(batch)
    return [DefaultInfo(files = depset(batches + alone))]

batches = rule(
    doc = "Sources for a cc_library, which must list the original ones as textual_hdrs.",
    implementation = _batches,
    attrs = {
        "apart": attr.string_list(doc = "The ends of the paths of files whose private names clash with others'."),
        "before_each": attr.string(doc = "Code to put before each file."),
        "srcs": attr.label_list(allow_files = True),
    },
)

def batched_library(name, srcs, apart = [], before_each = "", **attributes):
    batches(name = name + "_batch", srcs = srcs, apart = apart, before_each = before_each)
    native.cc_library(name = name, srcs = [name + "_batch"], textual_hdrs = srcs, **attributes)
