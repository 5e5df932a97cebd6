"""From a file to frames: decoding, the cochleogram, the band with signal and the active frames."""
