#!/usr/bin/env bash
# Runs tests with an older Spark: `oldest`, which also has the oldest libraries, or `spark-4-0`.
# Further arguments are pytest's.
set -euo pipefail
cd "$(dirname "$0")/.."
group="$1"
python=".venv/$group/bin/python"

if [[ ! ".venv/$group/made" -nt pyproject.toml ]]; then
    .venv/bin/python -m venv --without-pip ".venv/$group"
    .venv/bin/pip --python "$python" install --quiet --no-compile --group "$group"
    read -r version home < <("$python" -c "import pyspark as p; print(p.__version__, p.__path__[0])")
    if [[ "$version" == 3.* ]]; then # its Connect server is not in the Python package
        mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
            -Dartifact="org.apache.spark:spark-connect_2.12:$version" -DoutputDirectory="$home/jars"
    fi
    touch ".venv/$group/made"
fi

# The kernel links to none of these libraries, so the one that is built already serves.
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
ln -sf "$(.venv/bin/python -c "$packages")"/*basketry* "$("$python" -c "$packages")"
exec "$python" -m pytest "${@:2}"
