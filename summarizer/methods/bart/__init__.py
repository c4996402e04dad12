"""BART (Lewis et al. 2020), however it was pretrained."""
