"""Runs rounds on Spark, by DataFrame and Arrow calls alone, so that Spark Connect serves too.

options.py   `SparkEngine`, as users give it
cluster.py   the engine: which rounds run where, and what is kept
tasks.py     what runs on an executor; wire.py is the form of its blocks
shipping.py  how that code gets there
sources.py   from DataFrames, RDDs and files to baskets
folders.py   writing a folder of parts
session.py   finding a session, and explaining its failures

pyspark is imported only by the functions that need it.
"""

from basketry.engines.spark.options import SparkEngine

__all__ = ["SparkEngine"]
