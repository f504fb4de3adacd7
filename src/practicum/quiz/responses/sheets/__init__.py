"""Reading answer sheets, as teachers type them and as LMSs, forms and scanners export them."""
