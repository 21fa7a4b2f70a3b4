terraform import rigger_resource.web shop-web
