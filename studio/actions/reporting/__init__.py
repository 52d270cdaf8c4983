"""The figures of a period, for the Overview and for the report that it exports."""
