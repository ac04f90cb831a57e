"""The graph machinery: file -> declaration -> flat, checked DAG -> plan -> scheduler."""
