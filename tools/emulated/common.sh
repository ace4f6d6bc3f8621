# What windows.sh and arm.sh share. Each sets `system`, `home` and `packages` first.
export PATH="$PWD/.venv/bin:$PATH"

need() {
    for program; do
        command -v "$program" > /dev/null ||
            { echo "This needs $program: see docs/architecture.md." >&2; exit 1; }
    done
}

# install_python CONDA_PLATFORM GROUP PIP_OPTION...
install_python() {
    [[ ! "$home/made-$2" -nt pyproject.toml ]] || return 0
    need micromamba
    [[ -d "$home/conda-meta" ]] || micromamba create --quiet --yes --prefix "$home" \
        --override-channels --channel conda-forge --platform "$1" python=3.12
    pip install --quiet --no-compile --upgrade --root-user-action ignore --target "$packages" \
        --python-version 3.12 --only-binary :all: --group "$2" "${@:3}"
    touch "$home/made-$2"
}

# Builds the kernel for the stable ABI, where a warning is an error. Arguments are CMake's.
install_basketry() {
    cmake -S . -B "build/$system" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE="${BUILD_TYPE:-Release}" \
        -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_CXX_FLAGS=-Werror \
        -DCMAKE_MODULE_PATH="$PWD/tools/emulated" -DPYTHON_HOME="$home" \
        -Dnanobind_DIR="$(python -m nanobind --cmake_dir)" "$@"
    MAKEFLAGS="" cmake --build "build/$system" -- --quiet
    rm -rf "$packages/basketry"
    cp -r src/basketry "$packages"
    cmake --install "build/$system" --prefix "$packages" > /dev/null
}
