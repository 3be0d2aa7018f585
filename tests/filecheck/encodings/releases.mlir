// RUN: ttxform opt %s | filecheck %s --check-prefix OLD
// RUN: ttxform opt %s --triton-release 3.9 | filecheck %s --check-prefix NEW

// OLD: warpsPerCTA = [2, 2], tilesPerWarp = [1, 2]}>
// OLD: colStride = 1, CTASplitM = 2>
// NEW: ctaLayout = {register = {{.}}[0, 1]], warp = {{.}}[0, 2], [1, 0]]}}>
// NEW: colStride = 1, CGALayout = {{.}}[1, 0]]>
#mma = #ttg.amd_wmma<{version = 2, isTranspose = true, warpsPerCTA = [2, 2], tilesPerWarp = [1, 2]}>
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 1, CTASplitM = 2>
module attributes {test.encodings = [#mma, #tmem]} {
}
