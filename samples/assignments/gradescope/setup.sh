#!/bin/sh
# Zip this file and run_autograder with an assignment's files and covlab's release archive.
set -eu
cd "$(dirname "$0")"
mkdir -p covlab
tar -xzf covlab-*.tar.gz -C covlab --strip-components 1
